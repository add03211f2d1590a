#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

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

/// The index of the first value that is NaN or larger in size than `largest`, or else `count`.
std::size_t first_beyond(const double* values, std::size_t count,
                         double largest = std::numeric_limits<double>::max());

inline bool all_finite(const double* values, std::size_t count) {
  return first_beyond(values, count) == count;
}

/// Converts the values, and says whether every one of them is exactly a 32-bit integer.
bool to_codes(const double* values, std::size_t count, std::int32_t* codes);

/// Copies a row-major matrix, whose rows lie `stride` apart, into columns `out_stride` apart.
void transpose(const double* matrix, std::size_t rows, std::size_t columns, std::size_t stride,
               double* out, std::size_t out_stride);
void transpose(const float* matrix, std::size_t rows, std::size_t columns, std::size_t stride,
               double* out, std::size_t out_stride);

}  // namespace oddsmith
