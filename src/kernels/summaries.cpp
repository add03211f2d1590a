#include "kernels/summaries.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/summaries.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oddsmith::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;

/// The vector that starts at `first`, filled up with NaN at the end of the numbers.
HWY_INLINE hn::Vec<Doubles> load_padded(std::span<const double> numbers, std::size_t first) {
  const Doubles d;
  if (HWY_LIKELY(first + hn::Lanes(d) <= numbers.size())) return hn::LoadU(d, &numbers[first]);
  std::array<double, hn::MaxLanes(d)> padded{};
  padded.fill(NAN);
  std::ranges::copy(numbers.subspan(first), padded.begin());
  return hn::LoadU(d, padded.data());
}

void add_moments(std::span<const double> numbers, double centre, Moments& moments) {
  const Doubles d;
  auto min = hn::Set(d, moments.min);
  auto max = hn::Set(d, moments.max);
  auto sum = hn::Zero(d);
  auto squares = hn::Zero(d);
  std::size_t count = 0;
  for (std::size_t i = 0; i < numbers.size(); i += hn::Lanes(d)) {
    const auto x = load_padded(numbers, i);
    const auto present = hn::Eq(x, x);
    const auto difference = hn::IfThenElseZero(present, hn::Sub(x, hn::Set(d, centre)));
    count += hn::CountTrue(d, present);
    min = hn::Min(min, hn::IfThenElse(present, x, hn::Set(d, HUGE_VAL)));
    max = hn::Max(max, hn::IfThenElse(present, x, hn::Set(d, -HUGE_VAL)));
    sum = hn::Add(sum, difference);
    squares = hn::MulAdd(difference, difference, squares);
  }
  moments.count += count;
  moments.min = hn::GetLane(hn::MinOfLanes(d, min));
  moments.max = hn::GetLane(hn::MaxOfLanes(d, max));
  moments.sum += hn::GetLane(hn::SumOfLanes(d, sum));
  moments.sum_of_squares += hn::GetLane(hn::SumOfLanes(d, squares));
}

std::size_t scan_bracket(std::span<const double> numbers, double low, double high,
                         BracketCounts& counts, double* between) {
  const Doubles d;
  const auto lows = hn::Set(d, low);
  const auto highs = hn::Set(d, high);
  BracketCounts local = counts;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < numbers.size(); i += hn::Lanes(d)) {
    const auto x = load_padded(numbers, i);
    const auto up_to_low = hn::Le(x, lows);
    local.below_low += hn::CountTrue(d, hn::Lt(x, lows));
    local.up_to_low += hn::CountTrue(d, up_to_low);
    local.up_to_high += hn::CountTrue(d, hn::Le(x, highs));
    const auto inside = hn::AndNot(up_to_low, hn::Lt(x, highs));
    // Not CompressStore: some processors are slow to compress straight to memory.
    hn::StoreU(hn::Compress(x, inside), d, between + copied);
    copied += hn::CountTrue(d, inside);
  }
  counts = local;
  return copied;
}

}  // namespace oddsmith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oddsmith {

HWY_EXPORT(add_moments);
HWY_EXPORT(scan_bracket);

void add_moments(std::span<const double> numbers, double centre, Moments& moments) {
  HWY_DYNAMIC_DISPATCH(add_moments)(numbers, centre, moments);
}

std::size_t scan_bracket(std::span<const double> numbers, double low, double high,
                         BracketCounts& counts, double* between) {
  return HWY_DYNAMIC_DISPATCH(scan_bracket)(numbers, low, high, counts, between);
}

}  // namespace oddsmith
#endif
