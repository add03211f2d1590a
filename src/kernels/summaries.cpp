#include "kernels/summaries.hpp"

#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/summaries.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oddsmith::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, 8>;

// NOLINTBEGIN(misc-use-internal-linkage): Highway finds these in each target's namespace.

void add_moments(std::span<const double> numbers, double centre, Moments& moments) {
  const Doubles d;
  auto min = hn::Set(d, moments.min);
  auto max = hn::Set(d, moments.max);
  auto sum = hn::Zero(d);
  auto squares = hn::Zero(d);
  std::size_t count = 0;
  for (std::size_t i = 0; i < numbers.size(); i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, &numbers[i]);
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
  const hn::RebindToSigned<Doubles> integers;
  const auto counted = [&](auto tally, auto mask) {
    return hn::Sub(tally, hn::BitCast(integers, hn::VecFromMask(d, mask)));
  };
  const auto lows = hn::Set(d, low);
  const auto highs = hn::Set(d, high);
  auto below_low = hn::Zero(integers);
  auto up_to_low = hn::Zero(integers);
  auto up_to_high = hn::Zero(integers);
  std::size_t copied = 0;
  for (std::size_t first = 0; first < numbers.size(); first += summary_stride) {
    // Few numbers are inside, so marking them beats compressing each vector.
    std::uint64_t inside = 0;
    for (std::size_t i = 0; i < summary_stride; i += hn::Lanes(d)) {
      const auto x = hn::LoadU(d, &numbers[first + i]);
      below_low = counted(below_low, hn::Lt(x, lows));
      up_to_low = counted(up_to_low, hn::Le(x, lows));
      up_to_high = counted(up_to_high, hn::Le(x, highs));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::AndNot(hn::Le(x, lows), hn::Lt(x, highs)), bits.data());
      inside |= std::uint64_t{bits[0]} << i;
    }
    for (; inside != 0; inside &= inside - 1) {
      between[copied++] = numbers[first + std::countr_zero(inside)];
    }
  }
  counts.below_low += hn::GetLane(hn::SumOfLanes(integers, below_low));
  counts.up_to_low += hn::GetLane(hn::SumOfLanes(integers, up_to_low));
  counts.up_to_high += hn::GetLane(hn::SumOfLanes(integers, up_to_high));
  return copied;
}

// NOLINTEND(misc-use-internal-linkage)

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
