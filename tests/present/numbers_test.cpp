#include "present/numbers.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "present/log_odds.hpp"

namespace oddsmith {
namespace {

using Cells = std::vector<std::string>;

TEST(Numbers, PValuesPrintFromTheirLogs) {
  EXPECT_EQ(p_text({std::log(0.03847)}), "0.0385");
  EXPECT_EQ(p_text({std::log(4.65e-4 + 1e-9)}), "4.7e-04");
  EXPECT_EQ(p_text({std::log(9.96e-7)}), "1.0e-06");
  EXPECT_EQ(p_text({std::log(1.2) - 990 * std::numbers::ln10}), "1.2e-990");
  EXPECT_EQ(p_text({}), "");
}

TEST(Numbers, MarksFollowR) {
  for (const auto& [p, marks] :
       {std::pair{0.0009, "***"}, {0.009, "**"}, {0.04, "*"}, {0.09, "."}, {0.2, ""}}) {
    EXPECT_STREQ(significance_marks({std::log(p)}), marks);
  }
  EXPECT_STREQ(significance_marks({}), "");
}

TEST(Numbers, RoundingHidesNothing) {
  EXPECT_EQ(fixed_text(-1e-9, 2), "0.00");
  EXPECT_EQ(estimate_text(3.2e-9, 4), "3.20e-09");
  EXPECT_EQ(probability_text(0.9999997), "0.9999997");
  EXPECT_EQ(probability_text(2e-7), "2.00e-07");
  EXPECT_EQ(significant_text(1234567.8, 4), "1234568");
  EXPECT_EQ(percent_text(0.999), "99.9%");
}

TEST(Numbers, AnOddsRatioNearOneGetsMoreDigits) {
  const LogOdds per_point{0.002264, 0.001094, 0.00012, 0.004409};
  EXPECT_EQ(ratio_cells(per_point), (Cells{"1.00227", "1.00012", "1.00442"}));
  EXPECT_EQ(ratio_cells(per_point, 1e-12)[0], "1 + 2.26e-15");
  EXPECT_EQ(ratio_cells(per_point, 100), (Cells{"1.254", "1.012", "1.554"}));
}

TEST(Numbers, ABoundShowsItsSideOfOne) {
  EXPECT_EQ(ratio_cells({0.5, 0.2551, 0.00002, 1})[1], "1.00002");
}

TEST(Numbers, RatiosBeyondADoubleStillPrint) {
  EXPECT_EQ(ratio_text(1000 * std::numbers::ln10, 3), "1.00e+1000");
  EXPECT_EQ(ratio_cells({HUGE_VAL, undefined, 1, HUGE_VAL}), (Cells{"Inf", "2.718", "Inf"}));
  EXPECT_EQ(ratio_cells({undefined, undefined, -HUGE_VAL, HUGE_VAL}), (Cells{"open", "0", "Inf"}));
}

}  // namespace
}  // namespace oddsmith
