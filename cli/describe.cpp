#include "commands.hpp"
#include "common.hpp"
#include "oddsmith/present.hpp"

namespace oddsmith::cli {
namespace {

class DescribeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    data_.declare_path(arguments);
    declare_factor(arguments, options_.factor);
    data_.declare_options(arguments);
    output_.declare(arguments);
    arguments.examples({"describe votes.csv", "describe admissions.csv --factor admit,rank",
                        "describe survey.csv --encoding cp949 --na 99 --where 'age >= 18'"});
  }

  void run(const Arguments& /*arguments*/) override {
    data_.refuse_idle_label_case();
    const Table table = data_.read([this](const std::vector<std::string>& names) {
      // As possible factors, columns with a word among their numbers are shown and not refused.
      ColumnNeeds needs{.factors = names};
      needs.factors.insert(needs.factors.end(), options_.factor.begin(), options_.factor.end());
      return needs;
    });
    output_.answer(present(describe(table, options_)));
  }

 private:
  Data data_;
  DescribeOptions options_;
  Output output_;
};

}  // namespace

NamedCommand describe_command() {
  return {"describe", "Summarise each column: type, missing values, quartiles or levels",
          std::make_unique<DescribeCommand>()};
}

}  // namespace oddsmith::cli
