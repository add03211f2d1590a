#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formula/expansion.hpp"
#include "support/live_r.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string> columns() { return {"y", "a", "b", "ID", "birth weight", "나이"}; }

std::string terms_of(const std::string& formula,
                     const std::vector<std::string>& names = columns()) {
  const Expansion expansion = expand(formula, names);
  std::string text = expansion.intercept ? "1" : "0";
  for (const FormulaTerm& term : expansion.terms) text += " + " + term.label;
  for (const FormulaVariable& offset : expansion.offsets)
    text += " @ " + deparse(offset.expression);
  return text;
}

std::vector<std::string> numbered_columns(int count) {
  std::vector<std::string> names{"y"};
  for (int i = 1; i <= count; ++i) names.push_back(fmt::format("x{}", i));
  return names;
}

TEST(Expansion, GivesTermsInOrder) {
  for (const auto& [formula, terms] : Cases{
           {"y ~ 1", "1"},
           {"y ~ b:a + a", "1 + a + b:a"},
           {"y ~ a*b - 1", "0 + a + b + a:b"},
           {"y ~ 0 + a - 0", "1 + a"},
           {"y ~ -1 + a/b", "0 + a + a:b"},
           {"y ~ a + b %in% a", "1 + a + a:b"},
           {"y ~ (a + b + ID)^2 - a:b", "1 + a + b + ID + a:ID + b:ID"},
           {"y ~ (a + b)^1e9", "1 + a + b + a:b"},
           {"y ~ a - a + b + a", "1 + b + a"},
           {"y ~ . - id", "1 + a + b + `birth weight` + 나이"},
           {"I(y > a) ~ . - `birth weight`", "1 + b + ID + 나이"},
           {"cbind(y, a - y) ~ B + b + `나이`", "1 + B + 나이"},
           {"y ~ a + offset(log(b)) + offset(ID) - offset(ID)", "1 + a @ log(b)"},
           {"y\u00A0~\n a +\u3000b", "1 + a + b"},
           {"y ~ \u1102\u1161\u110B\u1175", "1 + 나이"},
           {"y ~ poly(a,2,raw=T)", "1 + poly(a, 2, raw = T)"},
       }) {
    EXPECT_EQ(terms_of(formula), terms) << formula;
  }
}

TEST(Expansion, RefusesWithTheCause) {
  for (const auto& refused : Cases{
           {"", "ends too early"},
           {"y", "needs a ~"},
           {"y = a + b", "needs a ~"},
           {"y ~ a +", "ends too early"},
           {"y ~ a ~ b", "a ~ too many"},
           {"y ~ a, b", "Join terms with +"},
           {"y ~ (a + b", "never closed"},
           {"y ~ a + b)", "closes nothing"},
           {"y ~ `a", "backtick is never closed"},
           {"y ~ birth weight", "in backticks"},
           {"y ~ 2nd", "'2nd' is not a number"},
           {"y ~ I(1e999)", "out of range"},
           {"y ~ a + a^2", "I(a^2)"},
           {"y ~ a**2", "I(a^2)"},
           {"y ~ log(a)^2", "I(log(a)^2)"},
           {"y ~ (a + b)^1.5", "whole number"},
           {"y ~ a/10", "inside I()"},
           {"y ~ a*1", "no variable"},
           {"y ~ a > 1", "I(a > 1)"},
           {"y ~ 'a'", "not a term"},
           {"y ~ a + (1 | ID)", "--cluster"},
           {"y ~ I(1 < a < 2)", "cannot be chained"},
           {"y ~ a + y", "outcome cannot be a predictor"},
           {"y ~ a:offset(b)", "part of an interaction"},
           {"y ~ . - DI", "Did you mean 'ID'?"},
           {"y ~ \xFF", "UTF-8"},
       }) {
    EXPECT_THAT(refusal([&] { terms_of(refused.first); }), HasSubstr(refused.second))
        << refused.first;
  }
}

TEST(Expansion, PointsAtThePlaceUnderWideCharacters) {
  EXPECT_THAT(refusal([] { terms_of("y ~ 나이 + 나아"); }),
              EndsWith("Did you mean '나이'?\n  y ~ 나이 + 나아\n             ^"));
  EXPECT_THAT(refusal([] { terms_of("y ~\n\x1B[2Ja"); }), EndsWith("\n  y ~  [2Ja\n      ^"));
  const std::string gap(100, ' ');
  EXPECT_THAT(refusal([&] { terms_of("y ~" + gap + "?" + gap); }),
              EndsWith(fmt::format("\n  ...{0:60}?{0:60}...\n  {0:63}^", "")));
}

TEST(Expansion, KeepsToItsLimits) {
  const auto refusal_with = [](const std::string& formula, int count) {
    return refusal([&] { terms_of(formula, numbered_columns(count)); });
  };
  EXPECT_THAT(refusal_with("y ~ .^10", 50), HasSubstr("more than 5,000 terms"));
  EXPECT_THAT(refusal_with("y ~ .^12:.^12", 12), HasSubstr("more steps"));
  EXPECT_THAT(refusal_with("y ~ " + std::string(50'000, '('), 1),
              HasSubstr("nested more than 100"));
  EXPECT_THAT(refusal_with("y ~ x1" + std::string(200'000, ' '), 1), HasSubstr("limit is 200,000"));

  const auto names = numbered_columns(2000);
  const std::string sum = fmt::format("y ~ {}", fmt::join(std::span(names).subspan(1), " + "));
  EXPECT_EQ(expand(sum, names).terms.size(), 2000);
  EXPECT_EQ(expand("y ~ .^2", numbered_columns(99)).terms.size(), 99 * 100 / 2);
}

TEST(Deparse, SpellsAsRDoes) {
  const std::vector<std::string> typed{"I(a^2)",
                                       "I(a**2)",
                                       "I(a*b/2)",
                                       "I(-a+b-1)",
                                       "I((a+b)^-.5)",
                                       "I(a%%2==0)",
                                       "I(a%/%10)",
                                       "log(a,base=2)",
                                       "I(!a&b|a>=1)",
                                       R"r(I(a!='it\'s "so"\n'))r",
                                       "I(a%in%c(1:3,7L))",
                                       "`a b`+`a`+`if`+`1a`+`_a`+.a",
                                       "c(100000,123456,1e-4,0.001,0.00012,1e15)",
                                       "c(1234567.125,0.1234567890123456789)",
                                       "c(1e-300,2.50,0,150000)",
                                       "splines::ns(a,df=3,intercept=TRUE)",
                                       "c(NA,FALSE)",
                                       "I(나이/10)"};
  const auto expected =
      run_r("sapply(input, function(x) deparse(str2lang(x), 500), USE.NAMES = FALSE)", typed);
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const Expression parsed = parse_expression(typed[i]);
    EXPECT_EQ(deparse(parsed), expected[i].get<std::string>());
    EXPECT_EQ(deparse_exactly(parse_expression(deparse_exactly(parsed))), deparse_exactly(parsed));
  }
}

}  // namespace
}  // namespace oddsmith::testing
