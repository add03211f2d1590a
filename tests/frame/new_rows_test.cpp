#include <nlohmann/json.hpp>

#include "design/encoding_json.hpp"
#include "frame/rows.hpp"

namespace oddsmith::testing {
namespace {

using enum RowStatus;
using Json = nlohmann::ordered_json;

Table training() {
  Table table;
  table.add("y", Labels{"no", "yes", "yes", "no", "yes", "no"})
      .add("x", Numbers{0.1, 0.7, 1.0 / 3, 4, 8, 16})
      .add("rank", Numbers{1, 2, 3, 1, 2, 3})
      .add("my site", Labels{"1", "01", "b", "b", "1", "2"});
  return table;
}

AllRows predicted(std::string_view formula, const Table& table, const ModelOptions& options = {}) {
  return read_all(Frame::for_prediction(learn(formula, training(), options).encoding(), table));
}

TEST(NewRows, MatchLevelsByTextWhateverTheirType) {
  const AllRows labels =
      predicted("y ~ factor(rank)", Table().add("RANK", Labels{"3", "1.0", "x", "", "4"}));
  EXPECT_THAT(labels.status, ElementsAre(ok, ok, unseen_level, missing, unseen_level));
  EXPECT_THAT(labels.codes[0], ElementsAre(2, 0));

  const AllRows numbers =
      predicted("y ~ `my site`", Table().add("my site", Numbers{2, 1, 0.5, na}));
  EXPECT_THAT(numbers.status, ElementsAre(ok, ok, unseen_level, missing));
  EXPECT_THAT(numbers.codes[0], ElementsAre(2, 1));

  const Table spelled =
      Table().add("my site", Labels{"B", "b", "2.0"}).add("y", Labels{"YES", "no", "no"});
  EXPECT_THAT(predicted("y ~ `my site`", spelled).status,
              ElementsAre(unseen_level, ok, unseen_level));
  EXPECT_THAT(predicted("y ~ `my site`", spelled, {.label_case = LabelCase::merge}).codes[0],
              ElementsAre(3, 3));
  EXPECT_THAT(predicted("I(x > 1) ~ y", spelled).codes[0], ElementsAre(1, 0, 0));

  static constexpr std::array<std::uint8_t, 2> flags{1, 0};
  Table booleans;
  booleans.add({.name = "y", .type = ColumnType::boolean}, {flags.data(), Storage::uint8}, 2);
  EXPECT_THAT(predicted("I(x > 1) ~ y", booleans).codes[0], ElementsAre(1, 0));
}

TEST(NewRows, NeedNotHoldTheLabelsThatAComparisonNames) {
  EXPECT_THAT(predicted("y ~ I(`my site` == 'b')", Table().add("my site", Labels{"q"})).codes[0],
              ElementsAre(0));
  EXPECT_THAT(predicted("y ~ I(`my site` %in% c('2', 'b'))", Table().add("my site", Numbers{2, 3}))
                  .codes[0],
              ElementsAre(1, 0));
}

TEST(NewRows, AreMissingWhereATransformIsNotFinite) {
  Table table;
  table.add("x", Numbers{0, 1, na, 1e200}).add("rank", Numbers{9, 1, 9, 1});
  const AllRows rows = predicted("y ~ factor(rank) + log(x) + poly(x, 2)", table);
  EXPECT_THAT(rows.status, ElementsAre(missing, ok, missing, missing));
  EXPECT_THAT(rows.outcome, IsEmpty());
  EXPECT_THAT(refusal([] { predicted("y ~ x", Table().add("x", Labels{"1", "many"})); }),
              HasSubstr("'many'"));
  EXPECT_THAT(refusal([] { predicted("y ~ rank", Table().add("rnak", Numbers{1})); }),
              HasSubstr("no column 'rank'"));
}

TEST(NewRows, AreTalliedForEvaluation) {
  const auto encoding = learn("y ~ factor(rank) + log(x)", training()).encoding();
  Table table;
  table.add("y", Labels{"Yes", "no", "", "no", "no"})
      .add("rank", Numbers{2, 2, 2, 7, 2})
      .add("x", Numbers{1, 1, 1, 1, 0})
      .add("w", Numbers{3, 2, 1, 1, 1});
  const Frame frame = Frame::for_evaluation(encoding, table, {.weights = "w"});
  EXPECT_THAT(read_all(frame).status, ElementsAre(ok, ok, missing, unseen_level, missing));
  EXPECT_THAT(read_all(frame).outcome, ElementsAre(1, 0));
  EXPECT_THAT(frame.tally().class_totals, ElementsAre(2, 3));
  EXPECT_EQ(frame.tally().rows_dropped, 2);
  EXPECT_EQ(frame.tally().rows_unseen, 1);

  const Table odd = Table().add("y", Labels{"Y"}).add("rank", Numbers{1}).add("x", Numbers{1});
  EXPECT_THAT(refusal([&] { Frame::for_evaluation(encoding, odd, {}); }),
              HasSubstr("is 'Y' in row 1"));
}

TEST(NewRows, NameTheirColumnsAndTypes) {
  const auto encoding = learn("y ~ factor(rank) + log(x) + `my site`", training()).encoding();
  const Labels names{"X", "y", "my site", "rank", "other"};
  const ColumnNeeds needs = columns_of(*encoding, names, false);
  EXPECT_THAT(needs.numbers, ElementsAre("X"));
  EXPECT_THAT(needs.factors, ElementsAre("rank"));
  EXPECT_THAT(needs.labels, ElementsAre("my site"));
  EXPECT_THAT(columns_of(*encoding, names, true).labels, ElementsAre("my site", "y"));
}

Frame elaborate() {
  return learn(
      "cbind(rank, 3 - rank) ~ scale(-x)*`my site` + poly(x, 3) + poly(x, 2, raw = TRUE) + "
      "ns(log(x), 3) + I((x - mean(x))^2/0.1234567890123456) + I(y == 'yes') + offset(x/3) - 1",
      training());
}

TEST(EncodingJson, GivesBackEveryBit) {
  const Frame frame = elaborate();
  const Json json = Json::parse(encoding_to_json(*frame.encoding()).dump());
  const auto loaded = std::make_shared<const Encoding>(encoding_from_json(json));
  EXPECT_EQ(encoding_to_json(*loaded).dump(), json.dump());
  const AllRows before = read_all(frame);
  const AllRows after = read_all(Frame::for_evaluation(loaded, training(), {}));
  EXPECT_EQ(after.numbers, before.numbers);
  EXPECT_EQ(after.codes, before.codes);
  EXPECT_EQ(after.offset, before.offset);
  EXPECT_EQ(after.failures, before.failures);
}

TEST(EncodingJson, RefusesDamageToAnyField) {
  const Json sound = encoding_to_json(*elaborate().encoding());
  const auto refusal_with = [&](const std::string& path, const Json& value) {
    Json damaged = sound;
    damaged[Json::json_pointer(path)] = value;
    return refusal([&] { encoding_from_json(damaged); });
  };
  const Json leaves = sound.flatten();
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer path(leaf.key()); !path.empty(); path.pop_back()) {
      ASSERT_THAT(refusal_with(path.to_string(), nullptr), HasSubstr("damaged"))
          << path.to_string();
    }
  }
  for (const auto& [path, value] : std::vector<std::pair<std::string, Json>>{
           {"/outcome/family", "multinomial"},
           {"/outcome/classes/2", "third"},
           {"/terms/0/parts/0/variable", -1},
           {"/terms/0/parts/0/variable", 99},
           {"/terms/0/parts/0/all_levels", true},
           {"/terms/1/parts", Json::array()},
           {"/variables/0/recipe/expression", "rank"},
           {"/variables/0/recipe/expression", "unknown(x)"},
           {"/variables/0/recipe/expression", "scale(x)"},
           {"/variables/1/levels/1", "b"},
           {"/variables/1/recipe/powers", 2},
           {"/variables/2/recipe/polynomials/norms/1", 0},
           {"/variables/3/recipe/powers", 1'000'000'000},
           {"/variables/4/recipe/spline/knots/1", 1e9},
       }) {
    EXPECT_THAT(refusal_with(path, value), HasSubstr("damaged")) << path;
  }
}

}  // namespace
}  // namespace oddsmith::testing
