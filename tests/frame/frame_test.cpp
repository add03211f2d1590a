#include <cmath>
#include <numeric>

#include "frame/rows.hpp"
#include "oddsmith/fit.hpp"
#include "oddsmith/runtime.hpp"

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

TEST(Frame, CountsARowOnceForEachMissingColumn) {
  const Frame frame =
      learn("y ~ is.na(site) + I(dose > 3 | w < 2) + I(dose + rank) + sqrt(dose)", clinic());
  EXPECT_THAT(frame.tally().missing, ElementsAre(::testing::FieldsAre("dose", 1)));
  EXPECT_THAT(frame.encoding()->variables[0].levels, ElementsAre("FALSE", "TRUE"));
  EXPECT_EQ(learn("y ~ . - dose - site", clinic()).tally().rows_dropped, 0);
}

TEST(Frame, LeavesFilteredRowsOutOfEverything) {
  const Frame frame =
      learn("y ~ site + log(rank) + scale(w)", clinic().where("rank > 0 & rank != 7"));
  EXPECT_THAT(frame.encoding()->variables[0].levels, ElementsAre("a", "b", "c"));
  EXPECT_EQ(frame.tally().rows_dropped, 1);
  const AllRows rows = read_all(frame);
  EXPECT_THAT(rows.status, ElementsAre(ok, ok, filtered, ok, missing, filtered));
  EXPECT_NEAR(rows.numbers[1][0], (2 - 1.5) / std::sqrt(5.0 / 3), 1e-15);
}

TEST(Frame, MovesTheReferenceFirst) {
  const Frame frame = learn("y ~ factor(rank) + site + I(w > 1)", clinic(),
                            {.reference = {{"RANK", "7.0"}, {"site", "c"}, {"I(w > 1)", "true"}}});
  const auto& variables = frame.encoding()->variables;
  EXPECT_THAT(variables[0].levels, ElementsAre("7", "-1.5", "2", "10"));
  EXPECT_THAT(variables[1].levels, ElementsAre("c", "a", "b", "z"));
  EXPECT_THAT(read_all(frame).codes,
              ElementsAre(Numbers{3, 2, 0, 2, 1}, Numbers{2, 1, 3, 0, 1}, Numbers{0, 1, 1, 1, 0}));
}

TEST(Frame, KeepsACategoricalsOrder) {
  static constexpr std::array<std::int8_t, 6> codes{3, 0, 2, 3, 0, 0};
  Table table = clinic();
  table.add({.name = "dosage",
             .type = ColumnType::category,
             .labels = {"low", "unused", "mid", "high"},
             .labels_in_order = true},
            {.data = codes.data(), .storage = Storage::int8}, codes.size());
  EXPECT_THAT(learn("y ~ dosage", table).encoding()->variables[0].levels,
              ElementsAre("low", "mid", "high"));
}

TEST(Frame, TreatsLetterCaseAsTold) {
  Table table = clinic();
  table.add("area", Labels{"north", "south", "north", "NORTH", "south", "north"})
      .add("smokes", Labels{"Yes", "no", "Yes", "YES", "no", "No"});
  EXPECT_THAT(refusal_of("y ~ area", table),
              AllOf(HasSubstr("'NORTH' in row 4"), HasSubstr("--label-case")));
  const Frame merged = learn("y ~ area", table, {.label_case = LabelCase::merge});
  EXPECT_THAT(merged.encoding()->variables[0].levels, ElementsAre("north", "south"));
  EXPECT_THAT(read_all(merged).codes[0], ElementsAre(0, 1, 0, 0, 1, 0));
  EXPECT_THAT(merged.tally().notes, ElementsAre(HasSubstr("merged into 'north'")));
  const Frame kept = learn("y ~ area + smokes", table, {.label_case = LabelCase::keep});
  EXPECT_THAT(kept.encoding()->variables[0].levels, ElementsAre("NORTH", "north", "south"));
  EXPECT_THAT(kept.encoding()->variables[1].levels, ElementsAre("no", "Yes"));
}

TEST(Frame, NumbersClustersWithoutRounding) {
  constexpr std::int64_t big = 1'000'000'000'000'000'000;
  static constexpr std::array<std::int64_t, 6> ids{big, big + 1, -5, big + 2, big, 3};
  Table table = clinic();
  table.add({.name = "id"}, {.data = ids.data(), .storage = Storage::int64}, ids.size());
  const Frame frame = learn("y ~ rank", table, {.weights = "w", .cluster = "id"});
  EXPECT_THAT(read_all(frame).cluster, ElementsAre(2, 3, 0, 4, 2, 1));
  EXPECT_EQ(frame.tally().cluster_codes, 5);
  EXPECT_EQ(frame.tally().clusters, 4);
  EXPECT_THAT(refusal_of("y ~ factor(id)", table), HasSubstr("too long"));

  const Frame by_text = learn("y ~ rank", table, {.cluster = "site"});
  EXPECT_EQ(by_text.tally().rows_dropped, 1);
  EXPECT_EQ(by_text.tally().clusters, 4);
}

TEST(Frame, PutsAComparedFormulaAfterItsOwn) {
  const Frame frame = Frame::learn("y ~ rank + offset(w)", clinic(), {}, Screening::trusting,
                                   "~ 0 + site + RANK + offset(dose)");
  const Encoding& encoding = *frame.encoding();
  Labels labels;
  for (const Term& term : encoding.terms) labels.push_back(term.label);
  EXPECT_THAT(labels, ElementsAre("(Intercept)", "rank", "site", "RANK", "(offset)"));
  EXPECT_EQ(frame.own_terms(), 2);
  EXPECT_TRUE(encoding.terms[2].parts[0].all_levels);
  EXPECT_EQ(encoding.terms[3].parts[0].variable, encoding.terms[1].parts[0].variable);
  EXPECT_THAT(read_all(frame).numbers.back(), ElementsAre(-1, 1, 4, 12));
  EXPECT_THAT(refusal([] { Frame::learn("y ~ w", clinic(), {}, Screening::full, "site ~ w"); }),
              HasSubstr("not nested"));
}

struct Refused {
  std::string formula;
  ModelOptions options;
  std::string cause;
};

TEST(Frame, RefusesWithTheCause) {
  static constexpr std::array<std::int32_t, 6> days{0, 1, 0, 1, 0, 1};
  Table table = clinic();
  table.add("huge", Numbers{1, 1e200, 3, std::numeric_limits<double>::infinity(), 5, 6})
      .add("empty", Numbers(6, na))
      .add("zero", Numbers(6, 0.0))
      .add("half", Numbers{1, 1, 0.5, 1, 1, 1})
      .add("arm", Labels{"a", "a", "b", "a", "a", "a"})
      .add({.name = "day",
            .type = ColumnType::category,
            .labels = {"2024-01-01", "2024-01-02"},
            .dates = true},
           {.data = days.data(), .storage = Storage::int32}, days.size());
  for (const Refused& each : std::vector<Refused>{
           {"~ dose", {}, "outcome goes before"},
           {"y ~ 0", {}, "nothing to estimate"},
           {"y ~ log(w)", {}, "'log(w)' is not a finite number in row 4, where 'w' is 0"},
           {"y ~ scale(log(w))", {}, "'log(w)' is not a finite number in row 4"},
           {"y ~ I(sqrt(rank) > 1)", {}, "row 6, where 'rank' is -1.5"},
           {"y ~ huge", {}, "row 4"},
           {"y ~ poly(huge, 2, raw = TRUE)", {}, "row 2"},
           {"y ~ offset(log(w))", {}, "row 4"},
           {"y ~ empty", {}, "No rows can be used: each has a missing value, and 'empty'"},
           {"y ~ rank", {.weights = "zero"}, "weight of 0"},
           {"y ~ arm + dose", {}, "'arm' has only the level 'a' once rows"},
           {"y ~ day", {}, "holds dates"},
           {"y ~ log(site)", {}, "holds text"},
           {"y ~ poly(site, 2)", {}, "holds text"},
           {"y ~ Log(dose)", {}, "Did you mean 'log'?"},
           {"y ~ I(poly(dose, 2))", {}, "whole term"},
           {"y ~ I(2)", {}, "names no column"},
           {"y ~ factor(rank, levels = c(2, 7))", {}, "--reference"},
           {"y ~ scale(zero)", {}, "same value in every row"},
           {"y ~ poly(rank, 4)", {}, "needs 5 different values, but this has 4"},
           {"y ~ poly(rank, dose)", {}, "constant is needed"},
           {"y ~ ns(half, df = 3)", {}, "tied"},
           {"y ~ ns(dose, knots = 99)", {}, "strictly between 1 and 16"},
           {"y ~ ns(dose, 3, knots = 4)", {}, "not both"},
           {"y ~ dose", {.factor = {"rnak"}}, "Did you mean 'rank'?"},
           {"y ~ log(dose)", {.factor = {"dose"}}, "uses it as a number"},
           {"y ~ rank", {.reference = {{"rank", "2"}}}, "Name it in --factor"},
           {"y ~ rank", {.reference = {{"site", "a"}}}, "not a factor of this formula"},
           {"y ~ site", {.reference = {{"site", "q"}}}, "no level 'q' of 'site'"},
           {"y ~ rank", {.weights = "half"}, "0.5 in row 3. --weights takes frequencies"},
           {"y ~ dose", {.sampling_weights = "rank"}, "cannot be negative"},
           {"y ~ dose", {.weights = "site"}, "must be numbers"},
           {"y ~ dose", {.weights = "w", .sampling_weights = "w"}, "not both"},
           {"zero ~ dose", {}, "'zero' is '0' in every usable row"},
           {"y ~ dose", {.weights = "y"}, "'y' is constant"},
           {"arm ~ rank", {}, "'a' and 'b'. Say which is the event with --event"},
           {"arm ~ rank", {.event = "c"}, "no level 'c'"},
           {"y ~ rank", {.reference = {{"y", "1"}}}, "--event"},
           {"dose ~ rank", {}, "5 different numbers, from 1 to 16"},
           {"I(w/4) ~ rank", {}, "cbind(successes, failures)"},
           {"site ~ rank", {.event = "a"}, "--event is for a binary outcome"},
           {"site ~ rank", {.family = Family::binary}, "has two classes"},
           {"cbind(y, w) ~ dose", {.family = Family::multinomial}, "does not apply"},
           {"cbind(y, w) ~ dose", {.event = "1"}, "does not apply"},
           {"cbind(y, half) ~ rank", {}, "'half' is 0.5 in row 3"},
           {"cbind(w, y - w) ~ dose", {}, "'y - w' is -2 in row 1"},
           {"cbind(zero, w) ~ dose", {}, "is constant"},
           {"cbind(y) ~ dose", {}, "two counts"},
       }) {
    EXPECT_THAT(refusal_of(each.formula, table, each.options), HasSubstr(each.cause))
        << each.formula;
  }
  EXPECT_EQ(
      learn("y ~ day", table, {.factor = {"day", "dose"}}).encoding()->variables[0].levels.size(),
      2);
  EXPECT_THAT(refusal_of("y ~ 1", Table({{.name = "y"}})), HasSubstr("no data rows"));
}

TEST(Frame, KeepsToItsLimits) {
  Numbers ids(300'000);
  std::iota(ids.begin(), ids.end(), 0);
  Table table;
  table.add("id", std::span(ids));
  EXPECT_THAT(refusal_of("I(id > 5) ~ factor(id)", table), HasSubstr("more than 5,000 levels"));
  EXPECT_THAT(refusal_of("I(id > 5) ~ factor(id/7)", table), HasSubstr("more than 5,000 levels"));
  EXPECT_THAT(refusal_of("factor(id) ~ 1", table), HasSubstr("more than 200 different values"));
  EXPECT_THAT(refusal_of("I(id > 5) ~ factor(id %% 100) * factor(id %% 101)", table),
              HasSubstr("10,100 coefficients"));
  EXPECT_THAT(refusal_of("factor(id %% 7) ~ factor(id %% 1000)", table),
              HasSubstr("6,000 coefficients for 7 classes"));
  EXPECT_THAT(learn("I(id > 5) ~ factor(id)", table.where("id < 50")).tally().notes,
              ElementsAre(HasSubstr("identifier")));
}

Outcome outcome_of(const Labels& labels, const ModelOptions& options = {}) {
  return learn("y ~ 1", Table().add("y", labels), options).encoding()->outcome;
}

TEST(Outcome, InfersTheEventOnlyWherePlain) {
  EXPECT_THAT(outcome_of({"Yes", "no"}).classes, ElementsAre("no", "Yes"));
  EXPECT_THAT(outcome_of({"TRUE", "false", "TRUE", "true"}).classes, ElementsAre("false", "TRUE"));
  EXPECT_THAT(outcome_of({"1", "0"}, {.factor = {"y"}}).classes, ElementsAre("0", "1"));
  EXPECT_THAT(outcome_of({"dead", "well"}, {.event = "dead"}).classes, ElementsAre("well", "dead"));
  EXPECT_THAT(refusal([] { outcome_of({"yes", "no", "unknown"}, {.factor = {"y"}}); }),
              AllOf(HasSubstr("'unknown'"), HasSubstr("--na")));
  EXPECT_THAT(read_all(learn("y ~ 1", clinic(), {.event = "0"})).outcome,
              ElementsAre(1, 0, 0, 1, 0, 1));
  EXPECT_THAT(read_all(learn("I(w < 2) ~ 1", clinic())).outcome, ElementsAre(0, 1, 1, 1, 0, 0));
}

TEST(Outcome, HasManyClassesWhenTextOrAskedFor) {
  EXPECT_EQ(outcome_of({"yes", "no", "unknown"}, {.family = Family::multinomial}).classes.size(),
            3);
  const Frame frame = learn("site ~ w", clinic(), {.reference = {{"site", "c"}}});
  EXPECT_EQ(frame.encoding()->outcome.family, Family::multinomial);
  EXPECT_THAT(frame.encoding()->outcome.classes, ElementsAre("c", "a", "b", "z"));
  EXPECT_THAT(frame.tally().class_totals, ElementsAre(1, 2, 1, 1));
  EXPECT_THAT(read_all(frame).outcome, ElementsAre(2, 1, 3, 0, 1));
  EXPECT_THAT(read_all(learn("factor(rank) ~ 1", clinic())).outcome, ElementsAre(3, 1, 2, 1, 1, 0));
  EXPECT_EQ(learn("w ~ 1", clinic(), {.factor = {"w"}}).encoding()->outcome.classes.size(), 5);
}

TEST(Outcome, CountsGroupsWithTrials) {
  const Frame frame = learn("cbind(w, y) ~ 1", clinic());
  EXPECT_EQ(frame.tally().rows_used, 5);
  EXPECT_THAT(frame.tally().class_totals, ElementsAre(3, 11));
  EXPECT_THAT(read_all(frame).failures, ElementsAre(0, 1, 1, 0, 1, 0));
}

TEST(Screening, TrustingReadsNoPlainColumnAndCopiesNothing) {
  const Numbers y{0, 1, 1};
  const Numbers x{1, na, 3};
  Table table;
  table.add("y", std::span(y)).add("x", std::span(x)).add("g", Labels{"a", "b", "a"});
  const Frame frame = Frame::learn("y ~ x + g", table, {}, Screening::trusting);
  EXPECT_EQ(frame.tally().rows_used, 3);
  Frame::Reader reader(frame);
  const Block& block = reader.read(*table.batch(0), 0, 3);
  EXPECT_EQ(block.status, nullptr);
  EXPECT_EQ(block.outcome, y.data());
  EXPECT_EQ(block.numbers[0], x.data());
  EXPECT_EQ(block.codes[0], table.batch(0)->columns[2].data);
}

TEST(Screening, TrustingIsExactWhereTheCallerCannotLook) {
  Table table;
  table.add("y", Numbers{0, 1, 9, 1})
      .add("x", Numbers{1, 2, na, 4})
      .add("w", Numbers{1, 1, 0, 1})
      .add("z", Labels{"a", "b", "", "a"});
  const auto tally = [&](std::string_view formula, const ModelOptions& options = {}) {
    return Frame::learn(formula, table, options, Screening::trusting).tally();
  };
  EXPECT_EQ(tally("y ~ x").rows_dropped, 1);
  EXPECT_EQ(tally("I(y > 0) ~ x", {.weights = "w"}).rows_dropped, 1);
  EXPECT_EQ(tally("y ~ x + z").missing.size(), 2);
}

TEST(Frame, ReadsRowMajorFloatsAndValidityBits) {
  static constexpr std::array<float, 12> matrix{0, 1.5, 3, 1, 2.5, 5, 1, 3.5, 3, 0, 4.5, 5};
  static constexpr std::array<std::int16_t, 4> counts{-4, 7, 9, -4};
  static constexpr std::uint8_t valid = 0b10110;
  Table table;
  for (std::size_t j = 0; j < 3; ++j) {
    table.add({.name = {"yxg"[j]}},
              {.data = &matrix.at(j), .storage = Storage::float32, .stride = 3}, 4);
  }
  table.add({.name = "k"}, {counts.data(), Storage::int16, 1, &valid, 1}, 4)
      .add({.name = "m"}, {counts.data(), Storage::int16}, 4);
  const AllRows rows =
      read_all(Frame::learn("y ~ x + k + factor(g) + factor(m)", table, {}, Screening::trusting));
  EXPECT_THAT(rows.status, ElementsAre(ok, ok, missing, ok));
  EXPECT_THAT(rows.numbers, ElementsAre(Numbers{1.5, 2.5, 4.5}, Numbers{-4, 7, -4}));
  EXPECT_THAT(rows.codes, ElementsAre(Numbers{0, 1, 1}, Numbers{0, 1, 0}));
  EXPECT_THAT(rows.outcome, ElementsAre(0, 1, 0));
}

TEST(Frame, ReadsNeighbouringColumnsOfARowMajorMatrix) {
  constexpr std::size_t rows = 1500;
  constexpr std::size_t columns = 9;
  Numbers matrix(rows * columns);
  std::iota(matrix.begin(), matrix.end(), 0);
  matrix[800 * columns + 3] = na;
  Table row_major;
  Table column_major;
  for (std::size_t j = 0; j < columns; ++j) {
    const std::string name = "x" + std::to_string(j);
    row_major.add({.name = name}, {.data = &matrix[j], .stride = columns}, rows);
    Numbers column(rows);
    for (std::size_t i = 0; i < rows; ++i) column[i] = matrix[i * columns + j];
    column_major.add(name, std::move(column));
  }
  const std::string formula = "I(x0 > 99) ~ . - x6 + log(x2)";
  const AllRows found = read_all(learn(formula, row_major));
  EXPECT_EQ(found.status[800], missing);
  EXPECT_EQ(found.numbers, read_all(learn(formula, column_major)).numbers);
}

TEST(Frame, FindsARareLevelAndGivesTheSameBitsOnAnyThreads) {
  constexpr std::size_t rows = 400'000;
  Numbers group(rows);
  Numbers x(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    group[i] = 2.0 * (i % 2);
    x[i] = 1.5 + std::sin(i);
  }
  group[rows - 77] = 1;
  group[200'000] = 3;
  x[200'000] = na;
  Table table;
  table.add("g", std::span(group)).add("x", std::span(x));
  const auto run = [&](std::size_t count) {
    set_threads(count);
    const Frame frame =
        learn("I(x > 2) ~ factor(g) + poly(x, 2) + scale(x)", table, {.sampling_weights = "x"});
    set_threads(0);
    EXPECT_THAT(frame.encoding()->variables[0].levels, ElementsAre("0", "1", "2"));
    Frame::Reader reader(frame);
    const Block& block = reader.read(*table.batch(0), 5, 1);
    return Numbers{frame.tally().class_totals[1], *block.numbers[1], *block.numbers[2]};
  };
  EXPECT_EQ(run(1), run(7));
}

TEST(ColumnsNeeded, ListsOnlyWhatIsRead) {
  const Labels names{"y", "Age", "site", "rank", "id", "w", "home", "unused"};
  const ColumnNeeds needs =
      columns_needed("y ~ . - id - unused - rank + factor(rank) + log(age)", names,
                     {.factor = {"SITE", "unused"}, .weights = "W", .cluster = "home"});
  EXPECT_THAT(needs.any_type, ElementsAre("y", "Age", "w"));
  EXPECT_THAT(needs.factors, ElementsAre("site", "rank"));
  EXPECT_THAT(needs.verbatim, ElementsAre("home"));
}

}  // namespace
}  // namespace oddsmith::testing
