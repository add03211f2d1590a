#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace oddsmith {

/// Sets `out[i] = value(i)`, where `value(i)` may read `out[i]`. Runs of a fixed length that cannot
/// overlap their inputs are what GCC vectorises at -O2.
template <class T, class Value>
void fill_rows(T* out, std::size_t count, const Value& value) {
  // NOLINTBEGIN(bugprone-signed-char-misuse): int8 holds numbers here, not characters.
  std::size_t first = 0;
  for (std::array<T, 16> run; first + run.size() <= count; first += run.size()) {
    for (std::size_t i = 0; i < run.size(); ++i) run[i] = static_cast<T>(value(first + i));
    std::ranges::copy(run, out + first);
  }
  for (; first < count; ++first) out[first] = static_cast<T>(value(first));
  // NOLINTEND(bugprone-signed-char-misuse)
}

}  // namespace oddsmith
