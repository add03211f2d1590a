#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/table.hpp"

namespace oddsmith {

/// One of R's functions or operators on vectors, with NaN for NA and 0 or 1 for logical values.
struct Operation {
  /// `out` may be `left`. An operation on one argument ignores `right`.
  using Apply = void (*)(const double* left, const double* right, std::size_t count, double* out);

  std::string_view name;
  std::size_t arity = 1;
  ColumnType result = ColumnType::number;
  Apply apply = nullptr;
};

/// Null if there is none.
const Operation* find_operation(std::string_view name, std::size_t arity);
/// The operations that are called by name.
std::vector<std::string> function_names();

}  // namespace oddsmith
