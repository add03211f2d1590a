#include <cmath>
#include <numeric>

#include "frame/rows.hpp"
#include "oddsmith/fit.hpp"

namespace oddsmith::testing {
namespace {

using enum RowStatus;

Table clinic() {
  Table table;
  table.add("y", Numbers{0, 1, 1, 0, 1, 0})
      .add("dose", Numbers{1, 2, na, 4, 8, 16})
      .add("site", Labels{"b", "a", "z", "c", "", "a"})
      .add("rank", Numbers{10, 2, 7, 2, 2, -1.5})
      .add("w", Numbers{2, 1, 1, 0, 3, 4});
  return table;
}

TEST(Frame, DropsIncompleteRowsBeforeFixingLevels) {
  const Frame frame = learn("y ~ dose + log(dose) + site + factor(rank)", clinic());
  const auto& variables = frame.encoding()->variables;
  EXPECT_THAT(variables[2].levels, ElementsAre("a", "b", "c"));
  EXPECT_THAT(variables[3].levels, ElementsAre("-1.5", "2", "10"));
  const AllRows rows = read_all(frame);
  EXPECT_THAT(rows.status, ElementsAre(ok, ok, missing, ok, missing, ok));
  EXPECT_THAT(rows.numbers[1], ElementsAre(0, std::log(2), std::log(4), std::log(16)));
  EXPECT_THAT(rows.codes, ElementsAre(Numbers{1, 0, 2, 0}, Numbers{2, 1, 1, 0}));
  EXPECT_THAT(rows.outcome, ElementsAre(0, 1, 0, 0));

  const RowTally& tally = frame.tally();
  EXPECT_EQ(tally.rows_used, 4);
  EXPECT_EQ(tally.rows_dropped, 2);
  EXPECT_THAT(tally.class_totals, ElementsAre(3, 1));
  EXPECT_THAT(tally.missing,
              ElementsAre(::testing::FieldsAre("dose", 1), ::testing::FieldsAre("site", 1)));
  EXPECT_THAT(tally.notes, ElementsAre(HasSubstr("2 of 6 rows (33%) were dropped")));
}

TEST(Frame, KeepsTheLevelsOfZeroWeightRows) {
  const Frame frame = learn("y ~ site", clinic(), {.weights = "w"});
  EXPECT_THAT(frame.encoding()->variables[0].levels, ElementsAre("a", "b", "c", "z"));
  EXPECT_EQ(frame.tally().rows_used, 4);
  EXPECT_EQ(frame.tally().n, 8);
  EXPECT_THAT(frame.tally().class_totals, ElementsAre(6, 2));
  EXPECT_EQ(learn("y ~ site", clinic(), {.sampling_weights = "w"}).tally().n, 4);
}

TEST(Frame, SumsOffsets) {
  EXPECT_THAT(read_all(learn("y ~ offset(w) + offset(2 * rank)", clinic())).offset,
              ElementsAre(22, 5, 15, 4, 7, 1));
}

}  // namespace
}  // namespace oddsmith::testing
