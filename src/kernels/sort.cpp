#include "kernels/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

namespace oddsmith {
namespace {

static_assert(sizeof(KeyedValue) == sizeof(hwy::uint128_t));
static_assert(std::endian::native == std::endian::little);

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

}  // namespace

void sort_numbers(std::span<double> numbers) {
  // Highway 1.0 writes out of bounds on keys that are equal and yet differ, as 0 and -0 do.
  for (double& x : numbers) x += 0.0;
  // It also pads with the largest finite number, and so would lose an infinite one.
  const auto infinite = std::ranges::partition(numbers, [](double x) { return x < HUGE_VAL; });
  sorter()(numbers.data(), numbers.size() - infinite.size(), hwy::SortAscending());
}

void sort_by_key(std::span<KeyedValue> items) {
  sorter()(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size(), hwy::SortAscending());
}

}  // namespace oddsmith
