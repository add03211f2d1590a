#include "kernels/scan.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oddsmith::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// NOLINTBEGIN(misc-use-internal-linkage): Highway finds these in each target's namespace.

Extent extent_of_numbers(const double* values, std::size_t count) {
  const hn::ScalableTag<double> d;
  auto low = hn::Set(d, values[0]);
  auto high = low;
  auto sum = hn::Zero(d);
  // The distance from a whole number is NaN for a value that is not finite.
  auto fractions = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, values + i);
    low = hn::Min(low, x);
    high = hn::Max(high, x);
    sum = hn::Add(sum, x);
    fractions = hn::Add(fractions, hn::Abs(hn::Sub(x, hn::Round(x))));
  }
  Extent extent{hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high)),
                hn::GetLane(hn::SumOfLanes(d, sum))};
  double fraction = hn::GetLane(hn::SumOfLanes(d, fractions));
  for (; i < count; ++i) {
    extent.min = std::min(extent.min, values[i]);
    extent.max = std::max(extent.max, values[i]);
    extent.sum += values[i];
    fraction += std::abs(values[i] - std::trunc(values[i]));
  }
  extent.finite = !std::isnan(fraction);
  extent.whole = fraction == 0;
  return extent;
}

Extent extent_of_codes(const std::int32_t* codes, std::size_t count) {
  const hn::ScalableTag<std::int32_t> d;
  const hn::RebindToUnsigned<decltype(d)> unsigned_d;
  auto low = hn::Set(d, codes[0]);
  auto high = low;
  auto sum = hn::Zero(unsigned_d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, codes + i);
    low = hn::Min(low, x);
    high = hn::Max(high, x);
    sum = hn::Add(sum, hn::BitCast(unsigned_d, x));
  }
  std::int32_t min = hn::GetLane(hn::MinOfLanes(d, low));
  std::int32_t max = hn::GetLane(hn::MaxOfLanes(d, high));
  std::uint32_t total = hn::GetLane(hn::SumOfLanes(unsigned_d, sum));
  for (; i < count; ++i) {
    min = std::min(min, codes[i]);
    max = std::max(max, codes[i]);
    total += static_cast<std::uint32_t>(codes[i]);
  }
  return {static_cast<double>(min), static_cast<double>(max),
          static_cast<double>(static_cast<std::int32_t>(total))};
}

bool are_finite(const double* values, std::size_t count) {
  const hn::ScalableTag<double> d;
  // x - x is all zero bits for a finite x, and NaN otherwise.
  auto differences = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, values + i);
    differences = hn::Or(differences, hn::Sub(x, x));
  }
  bool finite = hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
  for (; i < count; ++i) finite = finite && std::isfinite(values[i]);
  return finite;
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace oddsmith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oddsmith {

HWY_EXPORT(extent_of_numbers);
HWY_EXPORT(extent_of_codes);
HWY_EXPORT(are_finite);

Extent extent_of(const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(extent_of_numbers)(values, count);
}

Extent extent_of(const std::int32_t* codes, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(extent_of_codes)(codes, count);
}

bool all_finite(const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(are_finite)(values, count);
}

}  // namespace oddsmith
#endif
