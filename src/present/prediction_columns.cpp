#include "present/prediction_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

using Kind = OutputColumn::Kind;

/// A column's code in every row of the table. Numbers are spelled out, and added to `spelled`.
std::vector<std::int32_t> codes_of(const Table& table, std::size_t field,
                                   std::vector<std::string>& spelled) {
  std::vector<std::int32_t> all(table.rows());
  for (std::size_t index = 0; index < table.batches(); ++index) {
    const auto batch = table.batch(index);
    const Values& values = batch->columns[field];
    std::int32_t* out = all.data() + table.batch_start(index);
    if (table.fields()[field].type == ColumnType::category) {
      const std::int32_t* codes = read_codes(values, 0, batch->rows, out);
      if (codes != out) std::copy_n(codes, batch->rows, out);
      continue;
    }
    std::vector<double> scratch(batch->rows);
    const double* numbers = read_numbers(values, 0, batch->rows, scratch.data());
    // A double would round a long identifier.
    const auto* whole =
        values.storage == Storage::int64 ? static_cast<const std::int64_t*>(values.data) : nullptr;
    for (std::size_t i = 0; i < batch->rows; ++i) {
      out[i] = std::isnan(numbers[i]) ? -1 : static_cast<std::int32_t>(spelled.size());
      spelled.push_back(whole ? std::to_string(whole[i * values.stride])
                              : number_label(numbers[i]));
    }
  }
  return all;
}

}  // namespace

PredictionColumns::PredictionColumns(const Predictions& predictions, const Table& piece,
                                     std::size_t first_row, std::span<const std::string> keep)
    : rows_(predictions.row) {
  for (std::int64_t& row : rows_) row += static_cast<std::int64_t>(first_row);
  columns_.push_back({.name = "row", .kind = Kind::wholes, .wholes = rows_});
  add_results(predictions);
  for (std::size_t i = 0; i < keep.size(); ++i) {
    OutputColumn column = kept(piece, piece.identifier(keep[i]), predictions.row);
    const auto clashes = [&](const OutputColumn& other) {
      return other.name == column.name || other.group == column.name;
    };
    while (std::ranges::any_of(columns_, clashes)) column.name.insert(0, "input_");
    columns_.insert(columns_.begin() + 1 + i, std::move(column));
  }
}

void PredictionColumns::add_results(const Predictions& predictions) {
  static const std::array<std::string, 4> statuses{"ok", "missing", "unseen_level", "undetermined"};
  auto& status = codes_.emplace_back(predictions.status.size());
  std::ranges::transform(predictions.status, status.begin(),
                         [](RowStatus value) { return static_cast<std::int32_t>(value); });
  columns_.push_back({.name = "status", .codes = status, .labels = statuses, .few_labels = true});
  columns_.push_back({.name = "predicted",
                      .codes = predictions.predicted,
                      .labels = predictions.classes,
                      .few_labels = true});
  if (predictions.family == Family::binary) {
    for (const auto& [name, numbers] : {std::pair{"probability", &predictions.probability},
                                        {"conf_low", &predictions.conf_low},
                                        {"conf_high", &predictions.conf_high}}) {
      if (numbers->size() != rows_.size()) continue;  // a caller may leave the intervals out
      columns_.push_back({.name = name, .kind = Kind::numbers, .numbers = *numbers});
    }
  }
  for (std::size_t k = 0; k < predictions.probabilities.size(); ++k) {
    columns_.push_back({.name = "probability_" + predictions.classes[k],
                        .group = "probabilities",
                        .key = predictions.classes[k],
                        .kind = Kind::numbers,
                        .numbers = predictions.probabilities[k]});
  }
}

OutputColumn PredictionColumns::kept(const Table& piece, std::size_t field,
                                     std::span<const std::int64_t> rows) {
  const Field& column = piece.fields()[field];
  auto& spelled = labels_.emplace_back();
  const std::vector<std::int32_t> codes = codes_of(piece, field, spelled);
  auto& listed = codes_.emplace_back(rows.size());
  std::ranges::transform(rows, listed.begin(), [&](std::int64_t row) { return codes.at(row - 1); });
  return {.name = column.name,
          .codes = listed,
          .labels = column.type == ColumnType::category ? std::span(column.labels)
                                                        : std::span<const std::string>(spelled)};
}

}  // namespace oddsmith
