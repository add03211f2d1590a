#include "formula/program.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/live_r.hpp"
#include "support/refusal.hpp"

namespace oddsmith::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Labels = std::vector<std::string>;

Table people() {
  static constexpr std::array<std::int32_t, 5> days{0, 1, 2, -1, 1};
  Table table;
  table.add("age", std::vector<double>{17, 18, NAN, 40, 65})
      .add("site", Labels{"A", "B", "A", "", "C"})
      .add("smokes", Labels{"Yes", "yes", "no", "NO", ""})
      .add("gene", Labels{"AA", "Aa", "bb", "bb", "AA"})
      .add({.name = "seen",
            .type = ColumnType::category,
            .labels = {"2023-12-31", "2024-03-01T09:30:00", "2024-03-02"},
            .dates = true},
           {.data = days.data(), .storage = Storage::int32}, days.size());
  return table;
}

std::string kept(const Table& table) {
  std::string marks;
  for (std::size_t index = 0; index < table.batches(); ++index) {
    const auto batch = table.batch(index);
    for (std::size_t i = 0; i < batch->rows; ++i) marks += batch->selected[i] != 0 ? 'x' : '.';
  }
  return marks;
}

TEST(Program, AgreesWithR) {
  const Labels expressions{"-a^2 + b*3 - a/4",
                           "2^-a^2",
                           "a - b - 1",
                           "a/4/2",
                           "a %% 3",
                           "a %% -3",
                           "a %/% 2 * 3",
                           "NA^0 + a",
                           "p & q",
                           "p | q",
                           "!p",
                           "!a > 0 & q",
                           "p & a",
                           "p + q",
                           "is.na(a) | is.na(s)",
                           "a == b",
                           "a != b",
                           "a <= b",
                           "a < b",
                           "a >= 0",
                           "s == 'u'",
                           "'u' != s",
                           "s == t",
                           "s %in% c('u', 'w')",
                           "a %in% c(-7, 0:2)",
                           "a %in% c(NA, 2)",
                           "!s %in% 'u'",
                           "p == TRUE",
                           "log(abs(a) + 1)",
                           "log(abs(a) + 1, 3)",
                           "log(base = 10, x = 1000)",
                           "log1p(a^2)",
                           "log2(exp(a))",
                           "log10(sqrt(a^2 + 1))",
                           "floor(a/2) + ceiling(b/2)",
                           "pmin(a, b) * pmax(a, 0)",
                           "as.numeric(p)",
                           "(a + (b * (a - (b + 1))))"};
  const auto answer = run_r(R"r(
    data <- expand.grid(a = c(-7, 0, 2, 2.5, NA), b = c(2, NA), p = c(TRUE, FALSE, NA), q = c(TRUE, FALSE, NA),
                        s = c("u", "v", "w", NA), t = c("v", "z"), stringsAsFactors = FALSE)
    list(data = data, values = lapply(input, function(x) rep_len(as.numeric(eval(str2lang(x), data)), nrow(data))))
  )r",
                            expressions);
  const Table table = table_from_r(answer["data"]);
  for (std::size_t k = 0; k < expressions.size(); ++k) {
    const Program program = compile(parse_expression(expressions[k]), table);
    std::vector<double> scratch(program.scratch_blocks * Rows::most);
    const double* values = program.run({*table.batch(0), 0, table.rows()}, scratch.data());
    for (std::size_t i = 0; i < table.rows(); ++i) {
      const auto& expected = answer["values"][k][i];
      ASSERT_THAT(values[i], ::testing::NanSensitiveDoubleEq(
                                 expected.is_null() ? NAN : expected.get<double>()))
          << expressions[k] << " in row " << i;
    }
  }
}

TEST(Where, KeepsRowsWhoseConditionIsTrue) {
  for (const auto& [condition, marks] : std::vector<std::pair<std::string, std::string>>{
           {"age >= 18 & site != \"B\"", "....x"},
           {"AGE < 18 || site == 'A'", "x.x.."},
           {"!is.na(site)", "xxx.x"},
           {"smokes == 'yes'", "xx..."},
           {"gene %in% c('AA', 'Aa')", "xx..x"},
           {"seen >= '2024-03-01'", ".xx.x"},
           {"seen <= '2024-03-01'", "xx..x"},
           {"'2024' > seen", "x...."},
       }) {
    EXPECT_EQ(kept(people().where(condition)), marks) << condition;
  }
  EXPECT_EQ(kept(people().where("gene == 'AA'", LabelCase::keep)), "x...x");
  EXPECT_EQ(kept(people().where("gene == 'aa'", LabelCase::merge)), "xx..x");

  const Table twice = people().where("age>17").where("site != 'B'");
  EXPECT_EQ(kept(twice), "....x");
  EXPECT_THAT(twice.notes,
              ElementsAre(HasSubstr("'age > 17' keeps 3 of 5 rows"), HasSubstr("keeps 1 of")));
}

TEST(Where, HoldsNothingOfBatchesThatLoadOnDemand) {
  const Table source = people();
  Table table(source.fields());

  const auto owner = std::make_shared<int>();
  for (int copy = 0; copy < 2; ++copy) {
    table.append(source.rows(), [&] {
      auto batch = std::make_shared<Batch>(*source.batch(0));
      batch->owner = owner;
      return batch;
    });
  }
  const Table adults = table.where("age >= 18");
  EXPECT_EQ(kept(adults), ".x.xx.x.xx");
  EXPECT_EQ(owner.use_count(), 1);
}

TEST(Where, RefusesWithTheCause) {
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"age > 100", "No rows meet the condition 'age > 100'"},
           {"age + 1", "true or false"},
           {"age = 18", "write =="},
           {"aeg > 1", "Did you mean 'age'?"},
           {"site == 'b'", "no label 'b' in column 'site'. Did you mean 'B'?"},
           {"site %in% c('A', 'Q')", "no label 'Q'"},
           {"site == 1", "holds text, so compare it with a label in quotes: 'A', 'B' and 'C'"},
           {"age == '18'", "without quotes"},
           {"age %in% c('18')", "without quotes"},
           {"site + 1 > 0", "where a number is needed"},
           {"site < 'B'", "have no sizes"},
           {"age == NA", "is.na()"},
           {"gene == 'AA'", "--label-case"},
           {"seen > '2024-3-1'", "in the form"},
           {"sqrtt(age) > 1", "no function 'sqrtt'. Did you mean 'sqrt'?"},
           {"log(age, bsae = 2) > 1", "no argument 'bsae'"},
           {"sqrt(age, 2) > 1", "at most 1 argument"},
           {"age %in% 1:1e9", "too many values"},
       }) {
    EXPECT_THAT(refusal([&] { people().where(refused.first); }), HasSubstr(refused.second));
  }
}

TEST(Where, JudgesPiecesTogether) {
  const auto through = [](const std::string& condition) {
    RowFilter filter(condition);
    std::string marks = kept(filter.apply(Table().add("site", Labels{"A", "A"})));
    marks += kept(filter.apply(Table().add("site", Labels{"a", "B"})));
    return marks + " " + filter.finish();
  };
  EXPECT_THAT(through("site == 'B'"), ::testing::MatchesRegex("[.]{3}x .* keeps 1 of 4 rows."));
  EXPECT_THAT(refusal([&] { through("site != 'Q'"); }), HasSubstr("no label 'Q'"));
  EXPECT_THAT(refusal([&] { through("site == 'A'"); }), HasSubstr("only in case"));
  EXPECT_THAT(refusal([&] { through("is.na(site)"); }), HasSubstr("No rows meet"));
}

TEST(Where, NamesItsColumns) {
  EXPECT_THAT(condition_columns("log(age) > 1 & `my site` != 'B' | age == 0").any_type,
              ElementsAre("age", "my site"));
}

}  // namespace
}  // namespace oddsmith::testing
