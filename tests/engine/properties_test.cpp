#include <gtest/gtest.h>

#include <cmath>

#include "engine/data.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/runtime.hpp"

namespace oddsmith::testing {
namespace {

const SummaryOptions profile{.ci = Interval::profile};

/// The smaller size takes the plain path, and the larger starts from a subsample.
class Properties : public ::testing::TestWithParam<unsigned> {
 protected:
  Data data = simulate(GetParam() % 2 == 0 ? 257 + GetParam() : 30'011, GetParam());
};

INSTANTIATE_TEST_SUITE_P(Seeds, Properties, ::testing::Range(0U, 5U));

TEST_P(Properties, RowOrderChangesNothing) {
  for (const char* formula : {"y ~ x * factor(g) + z", "factor(k) ~ x + factor(g)"}) {
    const Fit plain = fit(formula, data.table());
    expect_same_fit(fit(formula, data.shuffled(1).table()), plain);
    expect_same_fit(fit(formula, data.sorted_by("k").table()), plain);
  }
}

TEST_P(Properties, ScaleAndShiftMoveOnlyWhatTheyShould) {
  const Fit plain = fit("y ~ x + z", data.table());
  const Numbers& b = plain.coef();
  for (const auto& [factor, shift] : {std::pair{0x1p50, 0.0}, {-0x1p-40, 0.0}, {1024.0, 1.7e12}}) {
    const Data changed =
        data.with("x", [&](std::size_t i) { return data["x"][i] * factor + shift; });
    const Fit model = fit("y ~ x + z", changed.table());
    expect_close(model.coef(), Numbers{b[0] - b[1] * shift / factor, b[1] / factor, b[2]}, 1e-8);
    EXPECT_NEAR(model.std_error()[1] * std::abs(factor) / plain.std_error()[1], 1, 1e-8);
    expect_close(figures(model.test()), figures(plain.test()), 1e-6);
    expect_close(model.model().predict(changed.table()).conf_low,
                 plain.model().predict(data.table()).conf_low, 1e-8);
  }
}

TEST_P(Properties, SwappingTheEventNegates) {
  for (const bool firth : {false, true}) {
    const Summary one = fit("y ~ x + factor(g)", data.table(), {.firth = firth}).summary(profile);
    const Summary other =
        fit("y ~ x + factor(g)", data.table(), {.event = "0", .firth = firth}).summary(profile);
    for (std::size_t j = 0; j < one.coefficients.size(); ++j) {
      const Coefficient& a = one.coefficients[j];
      const Coefficient& b = other.coefficients[j];
      EXPECT_NEAR(a.estimate, -b.estimate, 1e-7 * a.std_error);
      EXPECT_NEAR(a.conf_low, -b.conf_high, 1e-6 * a.std_error);
    }
    EXPECT_NEAR(one.deviance / other.deviance, 1, 1e-10);
  }
}

TEST_P(Properties, GroupedCountsEqualSingleRows) {
  std::map<std::pair<double, double>, std::pair<double, double>> cells;
  for (std::size_t i = 0; i < data.rows(); ++i) {
    auto& [events, others] = cells[{data["g"][i], data["w"][i]}];
    ++(data["y"][i] == 1 ? events : others);
  }
  Data grouped{{"a", {}}, {"b", {}}, {"g", {}}, {"w", {}}};
  for (const auto& [cell, counts] : cells) {
    grouped = grouped.plus(
        {{"g", cell.first}, {"w", cell.second}, {"a", counts.first}, {"b", counts.second}});
  }
  for (const bool firth : {false, true}) {
    const Fit single = fit("y ~ factor(g) + w", data.table(), {.firth = firth});
    const Fit counted = fit("cbind(a, b) ~ factor(g) + w", grouped.table(), {.firth = firth});
    expect_same_fit(counted, single, 1, 1e-6);
    EXPECT_NEAR(counted.null_deviance() - counted.deviance(),
                single.null_deviance() - single.deviance(), 1e-7);
  }
}

TEST(Property, FrequenciesEqualRepeatsInEveryStatistic) {
  Data data = simulate(150, 11);
  data["w"][3] = 0;
  data = data.with("site", [](std::size_t i) { return i % 31; });
  std::vector<std::size_t> copies;
  for (std::size_t i = 0; i < data.rows(); ++i)
    copies.insert(copies.end(), static_cast<std::size_t>(data["w"][i]), i);
  for (const char* formula : {"y ~ ns(x, 2) + z + factor(g)", "factor(k) ~ x * z"}) {
    for (ModelOptions options : std::vector<ModelOptions>{{},
                                                          {.firth = true},
                                                          {.vcov = Covariance::hc1},
                                                          {.vcov = Covariance::hc3},
                                                          {.cluster = "site"}}) {
      const SummaryOptions how = options.vcov || options.cluster ? SummaryOptions{} : profile;
      const Fit repeated = fit(formula, data.take(copies).table(), options);
      options.weights = "w";
      const Fit weighted = fit(formula, data.table(), options);
      expect_close(figures(weighted.summary(how)), figures(repeated.summary(how)), 1e-6);
      expect_close(figures(weighted.test()), figures(repeated.test()), 1e-7);
    }
  }
}

TEST(Property, ThreadsChangeNoBit) {
  Data data = simulate(70'001, 5);
  data["z"][60'000] = std::nan("");
  data = data.with("site", [](std::size_t i) { return i % 97; });
  data = data.plus({{"y", 1}, {"g", 9}});
  const Table table = data.table();
  const auto everything = [&](std::size_t count) {
    set_threads(count);
    std::string bits;
    const auto add = [&](const Numbers& values) {
      bits.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
    };
    const Fit separated = fit("y ~ x * z + factor(g)", table);
    add(figures(separated.summary(profile)));
    add(figures(separated.test()));
    add(separated.model().predict(table).conf_low);
    add(fit("factor(k) ~ poly(x, 2) + z", table, {.cluster = "site"}).std_error());
    add(fit("y ~ x + factor(g)", table, {.firth = true}).coef());
    set_threads(0);
    return bits;
  };
  const std::string alone = everything(1);
  EXPECT_TRUE(everything(2) == alone);
  EXPECT_TRUE(everything(7) == alone);
}

TEST(Property, IdenticalRowsGetIdenticalScores) {
  const Data data = simulate(37, 2).repeated(30);
  const Numbers scores =
      fit("y ~ x * z + factor(g)", data.table()).model().predict(data.table()).probability;
  for (std::size_t i = 37; i < scores.size(); ++i) ASSERT_EQ(scores[i], scores[i % 37]);
}

TEST(Property, OneMissingValueInManyRowsIsFound) {
  Data data = simulate(50'000, 3);
  const Fit complete =
      fit("y ~ x + z", data.without([](std::size_t i) { return i == 43'210; }).table());
  data["z"][43'210] = std::nan("");
  const Fit model = fit("y ~ x + z", data.table());
  expect_same_fit(model, complete);
  EXPECT_EQ(model.facts().rows_dropped, 1);
  data["z"][43'210] = HUGE_VAL;
  EXPECT_THROW(fit("y ~ x + z", data.table()), InputError);
}

}  // namespace
}  // namespace oddsmith::testing
