#include "formula/hypothesis.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

std::vector<std::string> names() {
  return {"(Intercept)", "a",       "b",           "rank2",   "rank3",    "factor(rank)2",
          "agegp35-44",  "agegp35", "wcyes:hcyes", "trtdrug", "trtdrug+", "I(age^2)",
          "poly(x, 2)1", "2:age",   "`my var`",    "병원서울"};
}

TEST(Hypothesis, MovesCoefficientsLeft) {
  struct Case {
    std::string typed;
    std::string expression;
    std::map<std::string, double> multiples;
    double value = 0;
  };
  for (const Case& each : std::vector<Case>{
           {"a", "a", {{"a", 1}}},
           {"rank3 = rank2", "rank3 - rank2", {{"rank2", -1}, {"rank3", 1}}},
           {"a + 2*b == 1", "a + 2*b", {{"a", 1}, {"b", 2}}, 1},
           {"(a + b)/2 = 0", "0.5*a + 0.5*b", {{"a", 0.5}, {"b", 0.5}}},
           {"-(a - 1)*3 + a = 2 - -b", "-2*a - b", {{"a", -2}, {"b", -1}}, -1},
           {"1e-1 = a + b - b", "a", {{"a", 1}}, 0.1},
           {"(Intercept)=factor(rank)2",
            "(Intercept) - factor(rank)2",
            {{"(Intercept)", 1}, {"factor(rank)2", -1}}},
           {"intercept = RANK2", "(Intercept) - rank2", {{"(Intercept)", 1}, {"rank2", -1}}},
           {"agegp35-44", "agegp35-44", {{"agegp35-44", 1}}},
           {"agegp35-445", "agegp35", {{"agegp35", 1}}, 445},
           {"`agegp35`-44", "agegp35", {{"agegp35", 1}}, 44},
           {"trtdrug+ = trtdrug", "trtdrug+ - trtdrug", {{"trtdrug+", 1}, {"trtdrug", -1}}},
           {"trtdrug+a", "trtdrug + a", {{"trtdrug", 1}, {"a", 1}}},
           {"I(age^2)+wcyes:hcyes",
            "I(age^2) + wcyes:hcyes",
            {{"I(age^2)", 1}, {"wcyes:hcyes", 1}}},
           {"poly(x,2)1 = 2*2:age", "poly(x, 2)1 - 2*2:age", {{"poly(x, 2)1", 1}, {"2:age", -2}}},
           {"`my var` = 병원서울", "`my var` - 병원서울", {{"`my var`", 1}, {"병원서울", -1}}},
       }) {
    const LinearEquation equation = parse_equation(each.typed, names());
    std::map<std::string, double> multiples;
    for (std::size_t i = 0; i < names().size(); ++i) {
      if (equation.coefficients.at(i) != 0) multiples[names()[i]] = equation.coefficients[i];
    }
    EXPECT_EQ(equation.expression, each.expression);
    EXPECT_EQ(multiples, each.multiples) << each.typed;
    EXPECT_EQ(equation.value, each.value) << each.typed;
  }
}

TEST(Hypothesis, RefusesWithTheCause) {
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"", "A coefficient or a number is expected"},
           {"a = rnak2", "Did you mean 'rank2'?\n  a = rnak2\n      ^"},
           {"rank22", "no coefficient 'rank22'"},
           {"a:b", "no coefficient 'a:b'"},
           {"3:age", "Did you mean '2:age'?"},
           {"exp(a) = 1", "no coefficient 'exp(a)'"},
           {"a*b", "must be linear"},
           {"1/a", "must be linear"},
           {"a^2", "must be linear"},
           {"a/0", "divides by zero"},
           {"2 a", "a + 2*b"},
           {"a > b", "two-sided"},
           {"a = b = 0", "one equation at a time"},
           {"a = a", "says nothing"},
           {"1 = 1", "says nothing"},
           {"(a", "never closed"},
           {"a*1e300*1e300", "too large"},
           {std::string(500, '('), "nested more than 100"},
       }) {
    EXPECT_THAT(refusal([&] { parse_equation(refused.first, names()); }),
                ::testing::HasSubstr(refused.second));
  }
}

}  // namespace
}  // namespace oddsmith::testing
