#include <gmock/gmock.h>

#include "engine/data.hpp"
#include "oddsmith/runtime.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::HasSubstr;

class Refusals : public ::testing::Test {
 protected:
  Table table = simulate(200, 1).table();
  Fit model = fit("y ~ x * z + factor(g)", table);
};

TEST_F(Refusals, OptionsThatMakeNoSenseTogether) {
  const std::vector<std::tuple<const char*, ModelOptions, const char*>> cases{
      {"y ~ x", {.weights = "w", .sampling_weights = "w"}, "one of them"},
      {"y ~ x", {.vcov = Covariance::hc3, .cluster = "g"}, "--vcov"},
      {"y ~ x", {.sampling_weights = "w", .vcov = Covariance::model}, "--vcov"},
      {"y ~ x", {.cluster = "g", .firth = true}, "--firth"},
      {"y ~ x", {.sampling_weights = "w", .prevalence = 0.1}, "twice"},
      {"y ~ x", {.prevalence = 1}, "between 0 and 1"},
      {"y ~ 0 + x", {.prevalence = 0.1}, "intercept"},
      {"factor(k) ~ x", {.prevalence = 0.1}, "binary"},
      {"factor(k) ~ x + offset(z)", {}, "offset"}};
  for (const auto& [formula, options, reason] : cases) {
    EXPECT_THAT(refusal([&] { fit(formula, table, options); }), HasSubstr(reason));
  }
}

TEST_F(Refusals, TestsThatCannotBeMade) {
  const std::vector<std::pair<TestOptions, const char*>> cases{
      {{.drop = {"x"}, .against = "y ~ 1"}, "only one"},
      {{.drop = {"w"}}, "no term 'w'"},
      {{.against = "y ~ w"}, "not nested"},
      {{.against = "y ~ x + offset(w)"}, "not nested"},
      {{.against = "y ~ z * x + factor(g)"}, "nothing to test"},
      {{.hypothesis = {"x = 1", "2 * x = 1"}}, "contradict"}};
  for (const auto& [options, reason] : cases) {
    EXPECT_THAT(refusal([&] { model.test(options); }), HasSubstr(reason));
  }
}

TEST_F(Refusals, SummariesAndPredictionsThatWouldMislead) {
  EXPECT_THAT(
      refusal([&] { fit("y ~ x", table, {.cluster = "g"}).summary({.ci = Interval::profile}); }),
      HasSubstr("cluster"));
  EXPECT_THAT(refusal([&] { model.summary({.level = 95}); }), HasSubstr("--level"));
  EXPECT_THAT(refusal([&] { model.summary({.per = {{"x", 10}}}); }), HasSubstr("on its own"));
  EXPECT_THAT(refusal([&] { fit("y ~ x", table, {.case_control = true}).model().predict(table); }),
              HasSubstr("--prevalence"));
}

TEST_F(Refusals, NotesAppearOnlyWhereTheyMatter) {
  EXPECT_TRUE(model.summary().notes.empty());
  EXPECT_TRUE(mentions(fit("y ~ x * z * factor(g)", table).summary().notes, "Few events"));
  EXPECT_TRUE(mentions(fit("y ~ x", table, {.cluster = "g"}).summary().notes, "Few clusters"));
  EXPECT_TRUE(mentions(model.test({.drop = {"x"}}).notes, "'x:z' stays"));
}

TEST_F(Refusals, AProgressCallbackCanStopTheWork) {
  struct Stop : std::exception {};
  const ProgressScope scope([](std::string_view /*stage*/) { throw Stop(); });
  EXPECT_THROW(fit("y ~ x", table), Stop);
}

}  // namespace
}  // namespace oddsmith::testing
