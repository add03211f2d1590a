#include "kernels/scan.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/cache_control.h>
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

std::size_t find_beyond(const double* values, std::size_t count, double largest) {
  const hn::ScalableTag<double> d;
  const auto bound = hn::Set(d, largest);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    if (!hn::AllTrue(d, hn::Le(hn::Abs(hn::LoadU(d, values + i)), bound))) break;
  }
  while (i < count && std::abs(values[i]) <= largest) ++i;
  return i;
}

template <class D>
bool convert_lanes(D d, const double* values, std::int32_t* codes) {
  const hn::Rebind<std::int32_t, D> code_d;
  const auto x = hn::LoadU(d, values);
  const auto whole =
      hn::DemoteTo(code_d, hn::IfThenElseZero(hn::Lt(hn::Abs(x), hn::Set(d, 0x1p31)), x));
  hn::StoreU(whole, code_d, codes);
  return hn::AllTrue(d, hn::Eq(hn::PromoteTo(d, whole), x));
}

bool convert_to_codes(const double* values, std::size_t count, std::int32_t* codes) {
  const hn::ScalableTag<double> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    if (!convert_lanes(d, values + i, codes + i)) return false;
  }
  for (; i < count; ++i) {
    if (!convert_lanes(hn::CappedTag<double, 1>(), values + i, codes + i)) return false;
  }
  return true;
}

/// Four rows by four columns.
template <class T>
HWY_INLINE void transpose_square(const T* matrix, std::size_t stride, double* out,
                                 std::size_t out_stride) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::FixedTag<double, 4> d;
  const auto row = [&](std::size_t i) HWY_ATTR {
    const auto values = hn::LoadU(hn::Rebind<T, decltype(d)>(), matrix + i * stride);
    if constexpr (std::is_same_v<T, float>) {
      return hn::PromoteTo(d, values);
    } else {
      return values;
    }
  };
  const auto even_top = hn::InterleaveLower(d, row(0), row(1));
  const auto odd_top = hn::InterleaveUpper(d, row(0), row(1));
  const auto even_bottom = hn::InterleaveLower(d, row(2), row(3));
  const auto odd_bottom = hn::InterleaveUpper(d, row(2), row(3));
  hn::StoreU(hn::ConcatLowerLower(d, even_bottom, even_top), d, out);
  hn::StoreU(hn::ConcatLowerLower(d, odd_bottom, odd_top), d, out + out_stride);
  hn::StoreU(hn::ConcatUpperUpper(d, even_bottom, even_top), d, out + 2 * out_stride);
  hn::StoreU(hn::ConcatUpperUpper(d, odd_bottom, odd_top), d, out + 3 * out_stride);
#else
  for (std::size_t j = 0; j < 4; ++j) {
    for (std::size_t i = 0; i < 4; ++i) out[j * out_stride + i] = matrix[i * stride + j];
  }
#endif
}

template <class T>
void transpose_matrix(const T* matrix, std::size_t rows, std::size_t columns, std::size_t stride,
                      double* out, std::size_t out_stride) {
  // Eight rows fill a cache line of each column.
  constexpr std::size_t band = 8;
  std::size_t i = 0;
  for (; columns >= 4 && i + band <= rows; i += band) {
    const T* ahead = matrix + std::min(i + 2 * band, rows - band) * stride;
    for (std::size_t next = 0; next < columns; next += 4) {
      // The last square may overlap the one before.
      const std::size_t j = std::min(next, columns - 4);
      // The band that follows the next is requested in the order in which it lies in memory.
      for (std::size_t k = 0; stride <= columns + 4 && k < 4 * band; k += 64 / sizeof(T)) {
        hwy::Prefetch(ahead + j * band + k);
      }
      for (std::size_t top = i; top < i + band; top += 4) {
        transpose_square(matrix + top * stride + j, stride, out + j * out_stride + top, out_stride);
      }
    }
  }
  for (; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) out[j * out_stride + i] = matrix[i * stride + j];
  }
}

void transpose_doubles(const double* matrix, std::size_t rows, std::size_t columns,
                       std::size_t stride, double* out, std::size_t out_stride) {
  transpose_matrix(matrix, rows, columns, stride, out, out_stride);
}

void transpose_floats(const float* matrix, std::size_t rows, std::size_t columns,
                      std::size_t stride, double* out, std::size_t out_stride) {
  transpose_matrix(matrix, rows, columns, stride, out, out_stride);
}

// NOLINTEND(misc-use-internal-linkage)

}  // namespace oddsmith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oddsmith {

HWY_EXPORT(extent_of_numbers);
HWY_EXPORT(extent_of_codes);
HWY_EXPORT(find_beyond);
HWY_EXPORT(convert_to_codes);
HWY_EXPORT(transpose_doubles);
HWY_EXPORT(transpose_floats);

Extent extent_of(const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(extent_of_numbers)(values, count);
}

Extent extent_of(const std::int32_t* codes, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(extent_of_codes)(codes, count);
}

std::size_t first_beyond(const double* values, std::size_t count, double largest) {
  return HWY_DYNAMIC_DISPATCH(find_beyond)(values, count, largest);
}

bool to_codes(const double* values, std::size_t count, std::int32_t* codes) {
  return HWY_DYNAMIC_DISPATCH(convert_to_codes)(values, count, codes);
}

void transpose(const double* matrix, std::size_t rows, std::size_t columns, std::size_t stride,
               double* out, std::size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_doubles)(matrix, rows, columns, stride, out, out_stride);
}

void transpose(const float* matrix, std::size_t rows, std::size_t columns, std::size_t stride,
               double* out, std::size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_floats)(matrix, rows, columns, stride, out, out_stride);
}

}  // namespace oddsmith
#endif
