#pragma once

#include <cmath>
#include <cstddef>
#include <span>

// Passes over a column's numbers, for summaries. NaN is skipped.

namespace oddsmith {

/// The count of numbers must be a multiple of this. Fill up with NaN.
inline constexpr std::size_t summary_stride = 64;

struct Moments {
  std::size_t count = 0;
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  double sum = 0;  ///< of differences from the centre
  double sum_of_squares = 0;
};

void add_moments(std::span<const double> numbers, double centre, Moments& moments);

/// How many numbers lie on either side of two bounds.
struct BracketCounts {
  std::size_t below_low = 0;
  std::size_t up_to_low = 0;
  std::size_t up_to_high = 0;
};

/// Adds to the counts, copies the numbers strictly between the bounds, and returns how many it
/// copied.
std::size_t scan_bracket(std::span<const double> numbers, double low, double high,
                         BracketCounts& counts, double* between);

}  // namespace oddsmith
