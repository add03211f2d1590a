#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace oddsmith {

/// Identifies a value of a factor: a category's code, a whole number, or another number's bits.
using Key = std::int64_t;

/// Doubles hold every whole number below this.
inline constexpr double exact_whole_numbers = 0x1p53;

inline Key key_of(double value) {
  const auto whole = static_cast<Key>(std::abs(value) < exact_whole_numbers ? value : 0);
  return static_cast<double>(whole) == value ? whole : std::bit_cast<Key>(value);
}

inline double number_of(Key key) {
  const auto whole = static_cast<double>(key);
  return std::abs(whole) < exact_whole_numbers ? whole : std::bit_cast<double>(key);
}

class KeySet {
 public:
  void add(Key key) {
    if (static_cast<std::size_t>(key) < small_.size()) {
      small_[key] = 1;
    } else {
      add_rare(key);
    }
  }
  void merge(const KeySet& other);

  /// A quick test that is true only if the set holds every whole number from `low` to `high`.
  bool covers(double low, double high) const;
  std::vector<Key> sorted() const;
  auto members() { return std::tie(small_, large_, recent_); }

 private:
  void add_rare(Key key);

  std::vector<std::uint8_t> small_;
  std::vector<Key> large_;   ///< ascending
  std::vector<Key> recent_;  ///< large ones that are not yet sorted in
};

/// From a key to the index of its level.
class LevelMap {
 public:
  static constexpr std::int32_t unknown = -1;

  LevelMap() = default;
  explicit LevelMap(std::vector<std::pair<Key, std::int32_t>> levels);

  std::int32_t operator[](Key key) const {
    return static_cast<std::size_t>(key) < small_.size() ? small_[key] : find_large(key);
  }
  void translate(const std::int32_t* keys, std::size_t count, std::int32_t* levels) const;
  /// Whether each key that it knows is its own level.
  bool is_identity() const { return identity_; }
  auto members() { return std::tie(small_, large_, identity_); }

 private:
  std::int32_t find_large(Key key) const;

  std::vector<std::int32_t> small_;
  std::vector<std::pair<Key, std::int32_t>> large_;
  bool identity_ = true;
};

}  // namespace oddsmith
