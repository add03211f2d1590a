#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "files/chunk.hpp"

namespace oddsmith::files {

/// Joins one column's chunks: their tallies, and their labels, trimmed and in NFC.
class ColumnCollector {
 public:
  ColumnCollector(const ColumnPlan& plan, const MissingValues& missing);

  /// Takes the rows from `first_row` on, and renumbers their codes to match `labels`.
  void add(ChunkColumn& column, std::size_t first_row, std::size_t rows, const Locator& place);
  /// Of all rows so far.
  Tally tally() const;
  std::size_t label_bytes() const { return label_bytes_; }
  std::vector<std::string> labels() && { return std::move(index_).release(); }

 private:
  std::int32_t code(std::string_view spelling);

  struct Use {
    std::size_t count = 0;
    std::size_t first_row = 0;
  };

  const ColumnPlan& plan_;
  const MissingValues& missing_;
  Tally tally_;
  LabelIndex index_;
  std::vector<Use> uses_;
  std::size_t label_bytes_ = 0;
};

/// Trims the labels of a column that is passed on as it is, where only an empty cell is missing.
void trim_labels(ChunkColumn& column, std::size_t first_row, std::size_t rows,
                 const Locator& place);

}  // namespace oddsmith::files
