#pragma once

#include <cstddef>
#include <cstdint>

namespace oddsmith {

/// What one quick look at some values shows. The other fields mean nothing unless `finite`.
struct Extent {
  double min = 0;
  double max = 0;
  double sum = 0;
  bool finite = true;
  bool whole = true;
};

/// `count` must be positive. The sum of codes is exact only while it fits in 32 bits.
Extent extent_of(const double* values, std::size_t count);
Extent extent_of(const std::int32_t* codes, std::size_t count);

bool all_finite(const double* values, std::size_t count);

}  // namespace oddsmith
