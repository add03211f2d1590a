#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "infer/predict.hpp"
#include "oddsmith/present.hpp"
#include "present/builders.hpp"
#include "present/numbers.hpp"
#include "present/prediction_columns.hpp"

namespace oddsmith {
namespace {

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

DataColumn data_column(const OutputColumn& column) {
  DataColumn result{.name = column.name};
  if (!column.group.empty()) {
    result = {.group = column.group, .name = column.key, .alias = column.name};
  }
  if (column.kind == OutputColumn::Kind::wholes) {
    result.values = copy_of(column.wholes);
  } else if (column.kind == OutputColumn::Kind::numbers) {
    result.values = copy_of(column.numbers);
  } else {
    result.values = Labels{copy_of(column.labels), copy_of(column.codes)};
    result.align_left = true;
  }
  return result;
}

bool is_unseen_example(const std::string& note) { return note.starts_with(unseen_example_start); }

}  // namespace

Document present(const Predictions& predictions, const Table& piece, std::size_t first_row,
                 const std::vector<std::string>& keep) {
  const auto table = std::make_shared<DataTable>(DataTable{.name = "rows"});
  const PredictionColumns columns(predictions, piece, first_row, keep);
  for (const OutputColumn& column : columns.all()) table->columns.push_back(data_column(column));

  PredictionTally tally;
  tally.add(predictions);
  Document document{.tables = {table}, .title = "Predictions", .notes = tally.notes()};
  document.entries = {{"", "outcome_classes", predictions.classes}};
  Section about;
  if (predictions.family == Family::binary) {
    const std::string& event = predictions.classes.at(1);
    document.entries.insert(document.entries.end(), {{"", "event", event},
                                                     {"", "cutoff", predictions.cutoff},
                                                     {"", "level", predictions.level}});
    add_fact(about, "Probability",
             fmt::format("of {}, with its {} interval", event, percent_text(predictions.level)));
    add_fact(about, "Predicted",
             fmt::format("{} where the probability is at least {}", event,
                         number_label(predictions.cutoff)));
  } else {
    add_fact(about, "Predicted", "the class of highest probability");
  }
  document.sections = {std::move(about), {.table = table}};
  return document;
}

Document present(const Predictions& predictions) { return present(predictions, {}, 0, {}); }

void PredictionTally::add(const Predictions& predictions) {
  for (const std::string& note : predictions.notes) {
    if (unseen_ > 0 && is_unseen_example(note)) continue;
    if (std::ranges::find(notes_, note) == notes_.end()) notes_.push_back(note);
  }
  missing_ += std::ranges::count(predictions.status, RowStatus::missing);
  unseen_ += std::ranges::count(predictions.status, RowStatus::unseen_level);
}

std::vector<std::string> PredictionTally::notes() const {
  std::vector<std::string> notes;
  std::string example;
  for (const std::string& note : notes_) {
    if (is_unseen_example(note)) {
      example = ' ' + note;
    } else {
      notes.push_back(note);
    }
  }
  const std::string unscored = joined(
      {missing_ > 0 ? counted(missing_, "row") + " with a missing value" : "",
       unseen_ > 0 ? counted(unseen_, "row") + " with a level that the model never saw" : ""},
      ", and ");
  if (!unscored.empty()) notes.push_back("Not scored: " + unscored + "." + example);
  return notes;
}

}  // namespace oddsmith
