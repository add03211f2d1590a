#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "oddsmith/present.hpp"
#include "present/builders.hpp"
#include "present/numbers.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

/// A column's values in every row of the table, as text.
Labels spelled_out(const Table& table, std::size_t column) {
  const Field& field = table.fields()[column];
  Labels result{.labels = field.labels};
  for (std::size_t index = 0; index < table.batches(); ++index) {
    const auto batch = table.batch(index);
    const Values& values = batch->columns[column];
    if (field.type == ColumnType::category) {
      std::vector<std::int32_t> scratch(batch->rows);
      const std::int32_t* codes = read_codes(values, 0, batch->rows, scratch.data());
      result.codes.insert(result.codes.end(), codes, codes + batch->rows);
      continue;
    }
    std::vector<double> scratch(batch->rows);
    const double* numbers = read_numbers(values, 0, batch->rows, scratch.data());
    // A double would round a long identifier.
    const auto* whole =
        values.storage == Storage::int64 ? static_cast<const std::int64_t*>(values.data) : nullptr;
    for (std::size_t i = 0; i < batch->rows; ++i) {
      result.codes.push_back(
          std::isnan(numbers[i]) ? -1 : static_cast<std::int32_t>(result.labels.size()));
      result.labels.push_back(whole ? std::to_string(whole[i * values.stride])
                                    : number_label(numbers[i]));
    }
  }
  return result;
}

DataColumn kept_column(const Predictions& predictions, const Table& piece,
                       const std::string& name) {
  const std::size_t column = piece.identifier(name);
  Labels all = spelled_out(piece, column);
  Labels kept{.labels = std::move(all.labels)};
  for (const std::int64_t row : predictions.row) kept.codes.push_back(all.codes[row - 1]);
  return {"", piece.fields()[column].name, std::move(kept), true};
}

void add_prediction_columns(DataTable& table, const Predictions& predictions) {
  Labels status{.labels = {"ok", "missing", "unseen_level", "undetermined"}};
  status.codes.reserve(predictions.status.size());
  for (const RowStatus value : predictions.status) {
    status.codes.push_back(static_cast<std::int32_t>(value));
  }
  table.columns.push_back({"", "status", std::move(status), true});
  table.columns.push_back(
      {"", "predicted", Labels{predictions.classes, predictions.predicted}, true});
  if (predictions.family == Family::binary) {
    table.columns.push_back({"", "probability", predictions.probability});
    table.columns.push_back({"", "conf_low", predictions.conf_low});
    table.columns.push_back({"", "conf_high", predictions.conf_high});
    return;
  }
  for (std::size_t k = 0; k < predictions.probabilities.size(); ++k) {
    const std::string& name = predictions.classes[k];
    table.columns.push_back({.group = "probabilities",
                             .name = name,
                             .values = predictions.probabilities[k],
                             .alias = "probability_" + name});
  }
}

}  // namespace

Document present(const Predictions& predictions, const Table& piece, std::size_t first_row,
                 const std::vector<std::string>& keep) {
  std::vector<std::int64_t> rows = predictions.row;
  for (std::int64_t& row : rows) row += static_cast<std::int64_t>(first_row);
  const auto table = std::make_shared<DataTable>(DataTable{.name = "rows"});
  table->columns.push_back({"", "row", std::move(rows)});
  add_prediction_columns(*table, predictions);
  auto& columns = table->columns;
  for (std::size_t i = 0; i < keep.size(); ++i) {
    DataColumn kept = kept_column(predictions, piece, keep[i]);
    const auto clashes = [&](const DataColumn& other) {
      return other.flat_name() == kept.name || other.group == kept.name;
    };
    while (std::ranges::any_of(columns, clashes)) kept.name.insert(0, "input_");
    columns.insert(columns.begin() + 1 + i, std::move(kept));
  }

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
  missing_ += std::ranges::count(predictions.status, RowStatus::missing);
  unseen_ += std::ranges::count(predictions.status, RowStatus::unseen_level);
  for (const std::string& note : predictions.notes) {
    if (std::ranges::find(notes_, note) == notes_.end()) notes_.push_back(note);
  }
}

std::vector<std::string> PredictionTally::notes() const {
  std::vector<std::string> notes = notes_;
  const std::string unscored = joined(
      {missing_ > 0 ? counted(missing_, "row") + " with a missing value" : "",
       unseen_ > 0 ? counted(unseen_, "row") + " with a level that the model never saw" : ""},
      ", and ");
  if (!unscored.empty()) notes.push_back("Not scored: " + unscored + ".");
  return notes;
}

}  // namespace oddsmith
