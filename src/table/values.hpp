#pragma once

#include <cstddef>
#include <cstdint>

#include "oddsmith/table.hpp"

namespace oddsmith {

/// The bytes of one value.
std::size_t storage_size(Storage storage);

/// Rows `first` to `first + count - 1` as doubles, NaN where missing. The result points into the
/// column where its layout allows, and otherwise at `scratch`, which must hold `count` values.
const double* read_numbers(const Values& values, std::size_t first, std::size_t count,
                           double* scratch);

/// The same for a category's codes, which are negative where missing.
const std::int32_t* read_codes(const Values& values, std::size_t first, std::size_t count,
                               std::int32_t* scratch);

}  // namespace oddsmith
