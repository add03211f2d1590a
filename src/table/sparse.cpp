#include "oddsmith/sparse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oddsmith/error.hpp"

namespace oddsmith {

std::vector<SparseColumn> columns_of(const SparseMatrix& matrix) {
  std::vector<std::size_t> entries(matrix.columns);
  std::vector<double> largest(matrix.columns);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::int32_t previous = -1;
    for (std::int64_t k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k) {
      const std::int32_t index = matrix.indices[k];
      if (index <= previous || index >= std::ssize(entries)) {
        throw InputError(fmt::format(
            "The sparse matrix has an index out of order or out of range in row {}.", row + 1));
      }
      if (!std::isfinite(matrix.values[k])) {
        throw InputError(fmt::format(
            "The sparse matrix holds NaN or infinity in row {}, column {}, counted from 1. Leave "
            "such rows out.",
            row + 1, index + 1));
      }
      ++entries[index];
      largest[index] = std::max(largest[index], std::abs(matrix.values[k]));
      previous = index;
    }
  }
  std::vector<SparseColumn> columns(matrix.columns);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    columns[j] = {matrix, static_cast<std::int32_t>(j), entries[j], largest[j]};
  }
  return columns;
}

}  // namespace oddsmith
