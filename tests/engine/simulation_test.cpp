#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "engine/data.hpp"

namespace oddsmith::testing {
namespace {

constexpr int replicates = 1000;

/// Within three binomial standard errors of 5%.
void expect_one_in_twenty(const std::map<std::string, int>& counts) {
  for (const auto& [name, count] : counts) {
    EXPECT_NEAR(count, 0.05 * replicates, 3 * std::sqrt(replicates * 0.05 * 0.95)) << name;
  }
}

int misses(const Coefficient& row, double truth) {
  return truth < row.conf_low || truth > row.conf_high ? 1 : 0;
}

int rejects(const ChiSquareTest& test) { return test.p.value() < 0.05 ? 1 : 0; }

TEST(Simulation, IntervalsCoverAndTestsHoldTheirLevel) {
  std::map<std::string, int> counts;
  for (int seed = 0; seed < replicates; ++seed) {
    const Table table = simulate(400, seed).table();
    const Fit model = fit("y ~ x + z + factor(g)", table);
    counts["Wald interval"] += misses(model.summary().coefficients[1], true_x);
    counts["profile interval"] +=
        misses(model.summary({.ci = Interval::profile}).coefficients[2], true_z);
    const TermTest test = model.test({.drop = {"g"}}).tests[0];
    counts["likelihood ratio"] += rejects(test.lr);
    counts["score"] += rejects(test.score);
    counts["Wald"] += rejects(test.wald);
    counts["multinomial"] +=
        rejects(fit("factor(k) ~ x + w", table).test({.drop = {"w"}}).tests[0].lr);
  }
  expect_one_in_twenty(counts);
}

TEST(Simulation, ClusteredErrorsHoldWhereTheModelsDoNot) {
  int clustered = 0;
  int naive = 0;
  for (int seed = 0; seed < replicates; ++seed) {
    const Table table =
        simulate(150, seed).with("site", [](std::size_t i) { return i; }).repeated(4).table();
    clustered +=
        rejects(fit("y ~ x + w", table, {.cluster = "site"}).test({.drop = {"w"}}).tests[0].wald);
    naive += rejects(fit("y ~ x + w", table).test({.drop = {"w"}}).tests[0].lr);
  }
  expect_one_in_twenty({{"clustered", clustered}});
  EXPECT_GT(naive, 0.25 * replicates);
}

TEST(Simulation, CaseControlRecoversSlopesAndRisks) {
  Data population = simulate(200'000, 9, -4);
  const Numbers& y = population["y"];
  const double prevalence = std::reduce(y.begin(), y.end()) / y.size();
  const Data sample = population.without([&](std::size_t i) { return y[i] == 0 && i % 20 != 0; });
  const Fit model = fit("y ~ x + z", sample.table(), {.prevalence = prevalence});
  const Numbers truth{-4, true_x, true_z};
  for (std::size_t j = 0; j < truth.size(); ++j) {
    EXPECT_NEAR(model.coef()[j], truth[j], 3 * model.std_error()[j]);
  }
  EXPECT_GT(fit("y ~ x + z", sample.table()).coef()[0], -1.2);

  const Numbers risks = model.model().predict(population.table()).probability;
  EXPECT_NEAR(std::reduce(risks.begin(), risks.end()) / risks.size(), prevalence,
              0.02 * prevalence);
  // The profile and the tests speak of the corrected intercept too.
  const Coefficient intercept = model.summary({.ci = Interval::profile}).coefficients[0];
  EXPECT_NEAR(intercept.conf_low, intercept.estimate - 1.96 * intercept.std_error,
              0.05 * intercept.std_error);
  const TermTest test = model.test({.hypothesis = {"(Intercept) = -4"}}).tests[0];
  EXPECT_NEAR(test.wald.statistic, std::pow((intercept.estimate + 4) / intercept.std_error, 2),
              1e-8);
  EXPECT_NEAR(test.lr.statistic, test.wald.statistic, 0.05);
}

}  // namespace
}  // namespace oddsmith::testing
