#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "oddsmith/present.hpp"
#include "present/escape.hpp"

namespace oddsmith {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Coefficient coefficient(std::string term, double estimate = 0.5) {
  return {{estimate, 0.25, estimate - 0.49, estimate + 0.49},
          std::move(term),
          "",
          2,
          {std::log(0.0455)}};
}

Summary summary_of(std::vector<Coefficient> coefficients) {
  return {.model = {.formula = "y ~ .",
                    .outcome = "y",
                    .event = "yes",
                    .classes = {{"no", 60}, {"yes", 40}},
                    .n = 100},
          .coefficients = std::move(coefficients)};
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string line_with(const std::string& text, std::string_view part) {
  for (const std::string& line : lines_of(text)) {
    if (line.find(part) != std::string::npos) return line;
  }
  return "";
}

Predictions predictions_of(std::size_t first, std::size_t count) {
  Predictions predictions{.classes = {"no", "yes"}, .cutoff = 0.5};
  for (std::size_t i = first; i < first + count; ++i) {
    const bool scored = i % 3 != 0;
    const double p = scored ? 1.0 / static_cast<double>(i + 1) : undefined;
    predictions.row.push_back(static_cast<std::int64_t>(i + 1));
    predictions.status.push_back(scored ? RowStatus::ok : RowStatus::missing);
    predictions.predicted.push_back(scored ? 0 : -1);
    predictions.probability.push_back(p);
    predictions.conf_low.push_back(p / 2);
    predictions.conf_high.push_back(p * 1.5);
  }
  return predictions;
}

TEST(Json, KeepsEveryBitAndSpellsOutWhatIsNotFinite) {
  Summary summary = summary_of(
      {coefficient("a", 0.1 + 0.2), coefficient("b", -HUGE_VAL), coefficient("c", undefined)});
  summary.model.n = 1e5;
  const auto json = nlohmann::json::parse(render(present(summary), Format::json));
  EXPECT_EQ(json["coefficients"][0]["estimate"].get<double>(), 0.1 + 0.2);
  EXPECT_EQ(json["coefficients"][1]["estimate"], "-Infinity");
  EXPECT_EQ(json["coefficients"][1]["odds_ratio"], 0);
  EXPECT_TRUE(json["coefficients"][2].at("estimate").is_null());
  EXPECT_TRUE(json["n"].is_number_integer());
  EXPECT_EQ(json.at("notes"), nlohmann::json::array());
}

TEST(Json, AWithheldTestIsNullAndContrastsNest) {
  Tests tests{.tests = {{.term = "a = b",
                         .df = 1,
                         .wald = {4, 1, {-3}},
                         .contrasts = {{{1, 0.5, 0, 2}, "a - b"}}}}};
  const auto json = nlohmann::json::parse(render(present(tests), Format::json))["tests"][0];
  EXPECT_TRUE(json.at("lr").is_null());
  EXPECT_EQ(json["wald"]["statistic"], 4);
  EXPECT_EQ(json["contrasts"][0]["expression"], "a - b");
  EXPECT_THAT(render(present(tests)), Not(HasSubstr("Likelihood")));
}

TEST(Text, LeavesOutWithheldFigures) {
  const std::string text = render(present(summary_of({coefficient("a")})));
  for (const char* word : {"nan", "NaN", "AIC", "deviance"})
    EXPECT_THAT(text, Not(HasSubstr(word)));
}

TEST(Text, MarksALikelihoodRatioPValue) {
  Coefficient spoiled = coefficient("spoiled");
  spoiled.lr_p = {std::log(0.002)};
  spoiled.prefer_lr = true;
  const std::string text = render(present(summary_of({coefficient("plain"), spoiled})));
  EXPECT_THAT(line_with(text, "spoiled"), ::testing::ContainsRegex(R"(0\.0020 \*\* +\(LR\))"));
  EXPECT_THAT(line_with(text, "plain"), ::testing::EndsWith("0.0455 *"));
}

TEST(Text, AlignsKorean) {
  const std::string text =
      render(present(summary_of({coefficient("흡연여부"), coefficient("abcdefgh")})));
  // Four syllables take the room of eight letters.
  EXPECT_EQ(line_with(text, "흡연여부").substr(12), line_with(text, "abcdefgh").substr(8));
}

TEST(Text, FitsTheWidthAndLosesNoName) {
  for (const std::size_t length : {10, 60, 95, 260}) {
    Summary summary = summary_of({coefficient(std::string(length, '@')), coefficient("short")});
    summary.notes = {std::string(150, 'n') + " and some more words"};
    const std::string text = render(present(summary));
    for (const std::string& line : lines_of(text)) EXPECT_LE(line.size(), 100) << line;
    EXPECT_EQ(std::ranges::count(text, '@'), 2 * length);
  }
}

TEST(Text, AWideTableContinuesBelow) {
  Predictions predictions{
      .family = Family::multinomial, .row = {1}, .status = {RowStatus::ok}, .predicted = {0}};
  for (int k = 10; k < 40; ++k) {
    predictions.classes.push_back("class " + std::to_string(k));
    predictions.probabilities.push_back({k / 1000.0});
  }
  const std::string text = render(present(predictions));
  for (const std::string& line : lines_of(text)) EXPECT_LE(line.size(), 100) << line;
  for (int k = 10; k < 40; ++k) EXPECT_THAT(text, HasSubstr("0.0" + std::to_string(k) + "0"));
}

TEST(Text, IsColouredOnlyOnRequest) {
  const Document document = present(summary_of({coefficient("a")}));
  EXPECT_THAT(render(document), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render(document, Format::text, {.color = true}), HasSubstr("\x1b[1m"));
}

TEST(Escaping, UsersTextStaysText) {
  const std::string override_mark = {'\xe2', '\x80', '\xae'};
  const std::string name = "=<b>|*x*\x1b[2J\n\xc2\x9b" + override_mark;
  const Document document = present(summary_of({coefficient(name)}));
  for (const Format format :
       {Format::text, Format::json, Format::markdown, Format::html, Format::csv}) {
    const std::string text = render(document, format, {.terminal = true});
    for (const std::string& raw : {std::string("\x1b"), std::string("\xc2\x9b"), override_mark}) {
      EXPECT_THAT(text, Not(HasSubstr(raw)));
    }
  }
  EXPECT_EQ(nlohmann::json::parse(render(document, Format::json))["coefficients"][0]["term"], name);
  EXPECT_THAT(render(document, Format::html), Not(HasSubstr("<b>")));
  EXPECT_THAT(render(document, Format::markdown), HasSubstr(R"(=\<b\>\|\*x\*)"));
  EXPECT_THAT(render(document, Format::csv), HasSubstr("\"'=<b>"));
  EXPECT_EQ(printable("a\xff"), R"(a\xff)");
  EXPECT_EQ(markdown_text("tv_news ~ _x_"), R"(tv_news ~ \_x\_)");
}

TEST(Tables, AreTypedColumns) {
  const Document document = present(summary_of({coefficient("a", 1), coefficient("b", 2)}));
  const DataTable& table = document.table("coefficients");
  EXPECT_THAT(std::get<Labels>(table.columns[0].values).labels, ::testing::ElementsAre("a", "b"));
  EXPECT_THAT(std::get<std::vector<double>>(table.columns[1].values), ::testing::ElementsAre(1, 2));
}

TEST(Parts, AddUpToTheWhole) {
  Predictions whole = predictions_of(0, 90);
  whole.notes = {"A note."};
  for (const Format format : {Format::text, Format::json, Format::csv, Format::markdown}) {
    PartRenderer renderer(format);
    std::string text = renderer.add(present(predictions_of(0, 40)));
    text += renderer.add(present(predictions_of(40, 0)));
    text += renderer.add(present(predictions_of(40, 50)));
    EXPECT_EQ(text + renderer.finish(present(whole).notes), render(present(whole), format));
  }
}

TEST(Parts, MayStartEmpty) {
  PartRenderer renderer(Format::json);
  std::string text = renderer.add(present(predictions_of(0, 0)));
  text += renderer.add(present(predictions_of(0, 2)));
  EXPECT_EQ(nlohmann::json::parse(text + renderer.finish({}))["rows"].size(), 2);
}

TEST(Pages, CanShowOnlyTheFirstRows) {
  const std::string html = render(present(predictions_of(0, 90)), Format::html, {.most_rows = 10});
  EXPECT_THAT(html, HasSubstr("<td>10</td>"));
  EXPECT_THAT(html, Not(HasSubstr("<td>11</td>")));
  EXPECT_THAT(html, HasSubstr("80 more rows"));
}

}  // namespace
}  // namespace oddsmith
