#include "design/keys.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace oddsmith {
namespace {

/// Whether the key indexes an array.
bool is_small(Key key) { return key >= 0 && key < 4'194'304; }

void sort_in(std::vector<Key>& sorted, std::vector<Key> more) {
  std::ranges::sort(more);
  std::vector<Key> both(sorted.size() + more.size());
  std::ranges::merge(sorted, more, both.begin());
  both.erase(std::ranges::unique(both).begin(), both.end());
  sorted = std::move(both);
}

}  // namespace

void KeySet::add_rare(Key key) {
  if (is_small(key)) {
    small_.resize(std::max<std::size_t>(std::bit_ceil(static_cast<std::size_t>(key) + 1), 16));
    small_[key] = 1;
    return;
  }
  if ((!recent_.empty() && recent_.back() == key) || std::ranges::binary_search(large_, key))
    return;
  recent_.push_back(key);
  if (recent_.size() > large_.size()) sort_in(large_, std::exchange(recent_, {}));
}

void KeySet::merge(const KeySet& other) {
  small_.resize(std::max(small_.size(), other.small_.size()));
  for (std::size_t key = 0; key < other.small_.size(); ++key) small_[key] |= other.small_[key];
  sort_in(large_, other.large_);
  sort_in(large_, other.recent_);
}

bool KeySet::covers(double low, double high) const {
  return low >= 0 && high < small_.size() &&
         std::memchr(&small_[static_cast<std::size_t>(low)], 0,
                     static_cast<std::size_t>(high - low) + 1) == nullptr;
}

std::vector<Key> KeySet::sorted() const {
  std::vector<Key> keys;
  for (std::size_t key = 0; key < small_.size(); ++key) {
    if (small_[key] != 0) keys.push_back(static_cast<Key>(key));
  }
  if (!large_.empty()) sort_in(keys, large_);
  if (!recent_.empty()) sort_in(keys, recent_);
  return keys;
}

LevelMap::LevelMap(std::vector<std::pair<Key, std::int32_t>> levels) {
  std::ranges::sort(levels);
  for (const auto& [key, level] : levels) {
    identity_ = identity_ && key == level;
    if (is_small(key)) {
      small_.resize(key + 1, unknown);
      small_[key] = level;
    } else {
      large_.emplace_back(key, level);
    }
  }
}

void LevelMap::translate(const std::int32_t* keys, std::size_t count, std::int32_t* levels) const {
  const std::span<const std::int32_t> small = small_;
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = static_cast<std::size_t>(keys[i]);
    levels[i] = key < small.size() ? small[key] : find_large(keys[i]);
  }
}

std::int32_t LevelMap::find_large(Key key) const {
  const auto found =
      std::ranges::lower_bound(large_, key, {}, &std::pair<Key, std::int32_t>::first);
  return found != large_.end() && found->first == key ? found->second : unknown;
}

}  // namespace oddsmith
