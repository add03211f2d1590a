#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace oddsmith {

/// Sorts numbers, none of them NaN, into rising order on this thread.
void sort_numbers(std::span<double> numbers);

/// A key that is not NaN, and a value that travels with it. It is stored as the one 128-bit integer
/// that the vector sort compares.
class alignas(16) KeyedValue {
 public:
  KeyedValue() = default;
  KeyedValue(double key, double value) : low_(std::bit_cast<std::uint64_t>(value)) {
    const auto bits = std::bit_cast<std::uint64_t>(key + 0.0);  // so that -0 is 0
    high_ = bits ^ (sign_everywhere(bits) | sign_bit);
  }

  double key() const { return std::bit_cast<double>(high_ ^ (sign_everywhere(~high_) | sign_bit)); }
  double value() const { return std::bit_cast<double>(low_); }

 private:
  static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
  static std::uint64_t sign_everywhere(std::uint64_t bits) { return -(bits >> 63U); }

  // Not initialised, so that a large array is first touched by the threads that fill it.
  std::uint64_t low_;
  std::uint64_t high_;
};

/// By rising key. Equal keys come in an order that their values fix.
void sort_by_key(std::span<KeyedValue> items);

}  // namespace oddsmith
