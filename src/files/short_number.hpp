#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace oddsmith::files {

struct ShortNumber {
  double value = 0;
  int decimals = -1;  ///< -1 where the cell is not such a number
};

/// Reads an optional minus and up to eight characters: digits, with at most one `mark` between
/// them. Most cells of most files are such numbers, so all eight are handled at once, in one word.
/// The digits and the power of ten are both exact, which makes the quotient correctly rounded.
[[gnu::always_inline]] inline ShortNumber read_short_number(std::string_view cell, char mark) {
  static_assert(std::endian::native == std::endian::little);
  if (cell.empty()) return {};
  const std::uint64_t negative = cell[0] == '-' ? 1 : 0;
  const char* text = cell.data() + negative;
  const std::size_t size = cell.size() - negative;
  if (size == 0 || size > 8) return {};

  // Overlapping loads gather the bytes without touching any beyond the cell.
  const auto load = [&]<class Part>(std::size_t at, Part part) {
    std::memcpy(&part, text + at, sizeof part);
    return std::uint64_t{part} << (8 * at);
  };
  std::uint64_t word = size >= 4 ? load(0, std::uint32_t{}) | load(size - 4, std::uint32_t{})
                                 : load(0, std::uint8_t{}) | load(size / 2, std::uint8_t{}) |
                                       load(size - 1, std::uint8_t{});
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  word = (word ^ ('0' * each_byte)) << (8 * (8 - size));

  int decimals = 0;
  if (const std::uint64_t others = ((word + 0x76 * each_byte) | word) & (0x80 * each_byte)) {
    const unsigned at = std::countr_zero(others) - 7;
    decimals = static_cast<int>(7 - at / 8);
    const bool lone_mark =
        (others & (others - 1)) == 0 && static_cast<char>((word >> at) ^ 0x30U) == mark;
    if (!lone_mark || decimals == 0) return {};
    const std::uint64_t before = (std::uint64_t{1} << at) - 1;
    word = ((word & before) << 8U) | (word & ~(before << 8U | 0xFFU));
  }

  // Neighbouring digits join into pairs, then fours, then all eight.
  word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
  word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
  const auto digits = static_cast<std::int32_t>(word * 10000 + (word >> 32U));
  static constexpr std::array<double, 8> powers{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  const auto bits = std::bit_cast<std::uint64_t>(digits / powers[decimals]);
  return {std::bit_cast<double>(bits | negative << 63U), decimals};
}

}  // namespace oddsmith::files
