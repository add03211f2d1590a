#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "engine/data.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Fits the rows as they are, and checks that many copies, sorted or shuffled, give the same.
Fit fit_at_any_size(const char* formula, const Data& data, const ModelOptions& options = {}) {
  Fit small = fit(formula, data.table(), options);
  const std::size_t times = 60'000 / data.rows();
  const Data large = data.repeated(times);
  for (const Data& arranged : {large.sorted_by("y"), large.shuffled(1)}) {
    const Fit model = fit(formula, arranged.table(), options);
    EXPECT_EQ(model.names(), small.names());
    expect_same_fit(model, small, times, 1e-7);
  }
  return small;
}

class HardNumerics : public ::testing::Test {
 protected:
  Data data = simulate(300, 21);
  Fit plain = fit("y ~ x + z", data.table());
};

TEST_F(HardNumerics, RawPolynomialsInTheYear) {
  data = data.with("t", [&](std::size_t i) { return 2005 + std::round(6 * data["x"][i]); });
  const Fit raw = fit_at_any_size("y ~ t + I(t^2) + I(t^3)", data);
  const Fit centred = fit("y ~ I(t - 2005) + I((t - 2005)^2) + I((t - 2005)^3)", data.table());
  expect_close(Numbers{raw.coef()[3], raw.std_error()[3], raw.deviance()},
               Numbers{centred.coef()[3], centred.std_error()[3], centred.deviance()}, 1e-8);
  expect_close(figures(raw.test({.against = "y ~ t"})), figures(centred.test({.against = "y ~ t"})),
               1e-7);
  expect_close(Model::from_json(raw.model().to_json()).predict(data.table()).conf_high,
               centred.model().predict(data.table()).conf_high, 1e-8);
}

TEST_F(HardNumerics, NearlyIdenticalColumnsAreBothKept) {
  constexpr double tiny = 0x1p-24;
  data = data.with("twin", [&](std::size_t i) { return data["x"][i] + tiny * data["z"][i]; });
  const Fit model = fit_at_any_size("y ~ x + twin", data);
  expect_close(Numbers{model.coef()[2] * tiny, model.std_error()[2] * tiny},
               Numbers{plain.coef()[2], plain.std_error()[2]}, 1e-7);
}

TEST_F(HardNumerics, LaterAliasedColumnsAreDropped) {
  data = data.with("f", [&](std::size_t i) { return data["x"][i] * 1.8 + 32; });
  data = data.with("c", [](std::size_t /*row*/) { return 0.7; });
  const Fit model = fit_at_any_size("y ~ x + f + c + z + I(x - z)", data);
  EXPECT_THAT(model.summary().aliased, ElementsAre("f", "c", "I(x - z)"));
  expect_same_fit(model, plain);
  EXPECT_EQ(model.test({.drop = {"x"}}).tests[0].df, 0);
  EXPECT_EQ(model.test({.drop = {"x", "f", "I(x-z)"}}).tests[0].df, 1);

  const Data other = data.take({0}).plus({{"x", 1}, {"f", 50}, {"c", 0.7}});
  EXPECT_THAT(model.model().predict(other.table()).status,
              ElementsAre(RowStatus::ok, RowStatus::undetermined));
}

TEST_F(HardNumerics, AFarRowOnTheRightSideChangesNothing) {
  for (const double far : {1e3, 999999999.0, 1e15}) {
    const Data extended = data.plus({{"x", far}, {"y", 1}});
    const Fit model = fit_at_any_size("y ~ x + z", extended);
    expect_same_fit(model, plain);
    const SummaryOptions profile{.ci = Interval::profile};
    expect_close(column(model.summary(profile), &Coefficient::conf_low),
                 column(plain.summary(profile), &Coefficient::conf_low), 1e-6);
    EXPECT_NEAR(model.test().tests[1].lr.statistic, plain.test().tests[1].lr.statistic, 1e-7);
  }
}

TEST_F(HardNumerics, PlaceholdersThatAreVastOrFillMostOfAColumn) {
  expect_same_fit(fit("y ~ x + z", data.plus({{"x", 1e37}, {"y", 1}}).table()), plain);
  for (int i = 0; i < 1000; ++i) data = data.plus({{"x", 1e12}, {"y", 1}});
  expect_same_fit(fit("y ~ x + z", data.table()), plain);
}

TEST_F(HardNumerics, ZerosOfBothSignsCanBeSorted) {
  Data many = simulate(20'000, 1).sorted_by("y");
  many = many.with("x", [&](std::size_t i) { return many["y"][i] * 2 - 1; });
  EXPECT_EQ(fit("y ~ x", many.table()).summary().deviance_residuals.median, 0);
}

TEST_F(HardNumerics, AContradictedOffsetCostsItsWholeLogit) {
  const auto with_offset = [&](double offset) {
    const Data shifted = data.with("o", [](std::size_t /*row*/) { return -45; });
    return fit_at_any_size("y ~ x + offset(o)", shifted.plus({{"o", offset}, {"y", 1}}));
  };
  const Fit near = with_offset(-100);
  const Fit far = with_offset(-1000);
  expect_same_fit(far, near);
  EXPECT_NEAR(near.log_likelihood() - far.log_likelihood(), 900, 1e-8);
}

// By symmetry the intercept is 0, and the slope b solves 1 / (1 + e^b) = gap / (1 + e^-(b gap)).
TEST(Overlap, AHairlineIsFiniteAndAGapIsNot) {
  for (const double gap : {0x1p-10, 0x1p-20, 0x1p-30}) {
    Data data{{"x", {2, 4, 3 + gap, 3 - gap}}, {"y", {0, 1, 0, 1}}};
    double slope = 1;
    for (int i = 0; i < 50; ++i) slope = std::log((1 + std::exp(-slope * gap)) / gap - 1);
    const Fit model = fit_at_any_size("y ~ x", data);
    EXPECT_FALSE(model.facts().separated);
    expect_close(model.coef(), Numbers{-3 * slope, slope}, 1e-7);
    data["y"] = {0, 1, 1, 0};
    EXPECT_THAT(fit("y ~ x", data.table()).coef(), ElementsAre(-HUGE_VAL, HUGE_VAL));
  }
}

TEST(RareLevels, ThreeRowsInManyAreEstimatedOrReportedAsSeparated) {
  const Data many = simulate(200'000, 4, -6);
  const double baseline = fit("y ~ 1", many.table()).coef()[0];
  for (const int events : {0, 1, 2, 3}) {
    Data data = many.with("g", [](std::size_t /*row*/) { return 0; });
    for (int i = 0; i < 3; ++i) data = data.plus({{"g", 1}, {"y", i < events ? 1 : 0}});
    const Fit model = fit("y ~ factor(g)", data.table());
    expect_close(model.coef(), Numbers{baseline, std::log(events / (3.0 - events)) - baseline},
                 1e-8);
  }
}

TEST(Counts, RareEventsAmongBillionsOfTrials) {
  const Data data{{"a", {7, 21}}, {"b", {4e9, 3e9}}, {"x", {0, 1}}};
  const Fit model = fit("cbind(a, b) ~ x", data.table());
  expect_close(model.coef(), Numbers{std::log(7 / 4e9), std::log(4.0)}, 1e-10);
  EXPECT_NEAR(model.std_error()[1], std::sqrt(1 / 7.0 + 1 / 21.0 + 1 / 4e9 + 1 / 3e9), 1e-10);
  // So many trials make each count Poisson's.
  const auto poisson = [](double k) { return k * std::log(k) - k - std::lgamma(k + 1); };
  EXPECT_NEAR(model.log_likelihood(), poisson(7) + poisson(21), 1e-8);
  EXPECT_FALSE(model.facts().separated);
}

TEST(Counts, ASmallDevianceAmongVastCounts) {
  const Data data{{"a", {5e11 + 1e6, 5e11 - 1e6}}, {"b", {5e11 - 1e6, 5e11 + 1e6}}, {"x", {0, 1}}};
  // So many trials make the deviance Pearson's statistic.
  EXPECT_NEAR(fit("cbind(a, b) ~ 1", data.table()).deviance(), 4 * 1e12 / 5e11, 1e-8);
  const Data apart{{"a", {9e11, 1e11}}, {"b", {1e11, 9e11}}, {"x", {0, 1}}};
  const ChiSquareTest test = fit("cbind(a, b) ~ x", apart.table()).summary().model_test;
  EXPECT_NEAR(test.p.log / test.statistic, -0.5, 1e-9);
}

TEST(Firth, TheHighestOfSeveralModesIsFound) {
  const Data data{{"x", {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 30}},
                  {"y", {0, 0, 0, 0, 1, 1, 1, 1, 1}}};
  const auto penalised = [&](double a, double b) {
    double log_likelihood = 0;
    std::array<double, 3> moments{};
    for (std::size_t i = 0; i < data.rows(); ++i) {
      const double x = data.at("x")[i];
      const double p = 1 / (1 + std::exp(-a - b * x));
      log_likelihood += std::log(data.at("y")[i] == 1 ? p : 1 - p);
      for (std::size_t k = 0; k < 3; ++k) moments[k] += p * (1 - p) * std::pow(x, k);
    }
    return log_likelihood + std::log(moments[0] * moments[2] - moments[1] * moments[1]) / 2;
  };
  const Numbers found = fit("y ~ x", data.table(), {.firth = true}).coef();
  for (int a = -40; a <= 8; ++a) {
    for (int b = -2; b <= 100; ++b)
      ASSERT_FALSE(penalised(a / 4.0, b / 4.0) > penalised(found[0], found[1]));
  }
}

TEST(HauckDonner, TheLikelihoodRatioIsShownInstead) {
  const Summary strong =
      fit("y ~ x",
          Data{{"y", {0, 0, 1, 0, 1, 1}}, {"x", {-3, -1, -0.01, 0.01, 1, 3}}}.repeated(5).table())
          .summary();
  EXPECT_GT(strong.coefficients[1].p.value(), 0.05);
  EXPECT_TRUE(strong.coefficients[1].prefer_lr);
  EXPECT_NEAR(strong.coefficients[1].lr_p.log, strong.model_test.p.log, 1e-8);
  EXPECT_TRUE(mentions(strong.notes, "Hauck-Donner"));
  EXPECT_TRUE(fit("y ~ x + z", simulate(400, 1).table()).summary().notes.empty());
}

TEST_F(HardNumerics, ColumnsBeyondSquaringAreRefused) {
  EXPECT_THAT(refusal([&] { fit("y ~ I(x * 1e200)", data.table()); }), HasSubstr("too large"));
  EXPECT_THAT(refusal([&] { fit("y ~ I(x * 1e-200)", data.table()); }), HasSubstr("too small"));
}

}  // namespace
}  // namespace oddsmith::testing
