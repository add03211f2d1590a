#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/summaries.hpp"
#include "oddsmith/describe.hpp"

namespace oddsmith {

/// Exact quartiles in one pass and little memory, after Floyd and Rivest: a sample brackets each
/// quartile, and only the numbers inside the brackets are kept and sorted.
class NumberSummary {
 public:
  /// Each bracket reaches `margin` standard errors to either side of the sample's quartile.
  NumberSummary(std::vector<double> sample, double margin);

  /// How many of `count` numbers to sample, and about how many will then be held in all.
  static std::size_t sample_size(std::size_t count);
  static double numbers_held(std::size_t count, double margin);

  /// NaN is skipped.
  void add(std::span<const double> numbers);
  std::size_t count() const { return moments_.count; }
  /// Fills in the figures, or returns false if a bracket missed its quartile.
  bool finish(ColumnDescription& column);

 private:
  struct Bracket {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    BracketCounts counts;
    std::vector<double> between;

    /// The number with that many before it, or NaN if it lies outside.
    double at(std::size_t rank) const;
  };

  void add_block(std::span<const double> block);

  double centre_ = 0;
  Moments moments_;
  std::array<Bracket, 3> brackets_;
};

}  // namespace oddsmith
