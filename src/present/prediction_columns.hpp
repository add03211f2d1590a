#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "oddsmith/results.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

/// One column of a piece of output. Its kind says which span holds its values.
struct OutputColumn {
  enum class Kind { wholes, numbers, codes };

  std::string name;
  /// Where JSON nests the column: the object, and its key there.
  std::string group;
  std::string key;
  Kind kind = Kind::codes;
  std::span<const std::int64_t> wholes;
  std::span<const double> numbers;      ///< NaN where there is none
  std::span<const std::int32_t> codes;  ///< negative where there is none
  std::span<const std::string> labels;
  /// Whether the same few labels come in every piece.
  bool few_labels = false;
};

/// The columns of predictions in every format: `row`, those kept, and the results. They view the
/// arguments, which must outlive them.
class PredictionColumns {
 public:
  /// The piece starts at `first_row` of its file, counted from 0.
  PredictionColumns(const Predictions& predictions, const Table& piece, std::size_t first_row,
                    std::span<const std::string> keep);
  PredictionColumns(const PredictionColumns&) = delete;
  PredictionColumns& operator=(const PredictionColumns&) = delete;

  std::span<const OutputColumn> all() const { return columns_; }

 private:
  void add_results(const Predictions& predictions);
  OutputColumn kept(const Table& piece, std::size_t field, std::span<const std::int64_t> rows);

  std::vector<OutputColumn> columns_;
  std::vector<std::int64_t> rows_;
  std::deque<std::vector<std::int32_t>> codes_;
  std::deque<std::vector<std::string>> labels_;
};

}  // namespace oddsmith
