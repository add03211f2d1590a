#include <algorithm>

#include "commands.hpp"
#include "common.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/present.hpp"
#include "setters.hpp"

namespace oddsmith::cli {
namespace {

class TestCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    data_.declare_path(arguments);
    model_.declare_formula(arguments);
    arguments.option("--drop", "A,B", "Test these terms together, in place of each term in turn",
                     list_into(options_.drop), Times::repeated);
    arguments.option("--against", "FORMULA", "Test against this smaller model",
                     text_into(options_.against));
    arguments.option(
        "--hypothesis", "EQUATION", "Test equations in the coefficients; several, jointly",
        [this](const std::string& equation) { options_.hypothesis.push_back(equation); },
        Times::several);
    arguments.option("--level", "P", "The confidence level for a hypothesis; 0.95 by default",
                     level_into(options_.level));
    model_.declare_options(arguments);
    data_.declare_options(arguments);
    output_.declare(arguments);
    arguments.examples(
        {"test admissions.csv 'admit ~ gre + gpa + rank' --factor rank",
         "test births.csv 'low ~ poly(age, 2) + smoke + ht' --drop 'poly(age, 2),ht'",
         "test births.csv 'low ~ age * smoke' --against 'low ~ age'",
         "test admissions.csv 'admit ~ gpa + rank' --factor rank --hypothesis 'rank2 = rank3'"});
  }

  void run(const Arguments& arguments) override {
    const auto selectors = {"--drop", "--against", "--hypothesis"};
    if (std::ranges::count_if(selectors, [&](auto name) { return arguments.given(name); }) > 1) {
      throw InputError("Give only one of --drop, --against and --hypothesis.");
    }
    if (arguments.given("--level") && options_.hypothesis.empty()) {
      throw InputError("--level has no effect here: only --hypothesis gives an interval.");
    }
    const Fit fit = model_.fit_to(data_, options_.against);
    output_.answer(present(fit.test(options_)));
  }

 private:
  Data data_;
  ModelDefinition model_;
  TestOptions options_;
  Output output_;
};

}  // namespace

NamedCommand test_command() {
  return {"test", "Test terms or hypotheses: likelihood-ratio, score and Wald",
          std::make_unique<TestCommand>()};
}

}  // namespace oddsmith::cli
