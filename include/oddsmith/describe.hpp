#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "oddsmith/results.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

struct DescribeOptions {
  std::vector<std::string> factor;  ///< columns to treat as categories
};

struct ColumnDescription {
  std::string name;
  ColumnType type = ColumnType::number;
  bool dates = false;
  std::size_t missing = 0;
  /// The values of the table's first few rows, spelled out; none where one is missing.
  std::vector<std::optional<std::string>> first_values;

  Quartiles quartiles;  ///< numbers only, as R's `quantile` gives them by default
  double mean = undefined;
  double sd = undefined;

  std::size_t distinct = 0;  ///< how many levels occur
  /// In level order. Of more than `most_levels`, the commonest.
  std::vector<Count> levels;
  static constexpr std::size_t most_levels = 1000;
};

struct Description {
  std::size_t rows = 0;
  std::vector<ColumnDescription> columns;
  std::vector<std::string> notes;
};

/// A first look at every column that was read.
Description describe(const Table& table, const DescribeOptions& options = {});

}  // namespace oddsmith
