#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "oddsmith/table.hpp"

namespace oddsmith {

/// A view of a matrix in compressed sparse rows. Within a row the indices rise.
struct SparseMatrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  const std::int64_t* starts = nullptr;  ///< where each row's entries begin, and the last one's end
  const std::int32_t* indices = nullptr;
  const double* values = nullptr;

  bool operator==(const SparseMatrix&) const = default;
};

/// One column of such a matrix. A table can hold it, and it must outlive that table.
struct SparseColumn {
  SparseMatrix matrix;
  std::int32_t index = 0;
  std::size_t entries = 0;
  double largest = 0;  ///< in magnitude

  /// For a field with `sparse` set.
  Values values() const { return {.stride = 0, .sparse = this}; }
};

/// Throws InputError unless the indices are in order and every value is finite.
std::vector<SparseColumn> columns_of(const SparseMatrix& matrix);

}  // namespace oddsmith
