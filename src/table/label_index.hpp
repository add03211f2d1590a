#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace oddsmith {

/// Numbers distinct labels in the order in which they first come. It is asked once per cell, so it
/// is a flat table with no allocation of its own per label.
class LabelIndex {
 public:
  std::int32_t code(std::string_view label) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(label));
    Slot& slot = find(hash, [&](const Slot& other) {
      return other.hash == hash && labels_[other.code] == label;
    });
    if (slot.code >= 0) return slot.code;
    const auto added = static_cast<std::int32_t>(labels_.size());
    slot = {hash, added};
    labels_.emplace_back(label);
    if (2 * labels_.size() > slots_.size()) grow();
    return added;
  }

  const std::vector<std::string>& labels() const { return labels_; }
  std::vector<std::string> release() && { return std::move(labels_); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t code = -1;
  };

  template <class Matches>
  Slot& find(std::uint32_t hash, const Matches& matches) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].code >= 0 && !matches(slots_[at])) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.code >= 0) find(slot.hash, [](const Slot&) { return false; }) = slot;
    }
  }

  std::vector<std::string> labels_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

/// Replaces each code by its entry in `renumbered`. Missing values stay missing.
inline void renumber(std::int32_t* codes, std::size_t count,
                     const std::vector<std::int32_t>& renumbered) {
  for (std::size_t i = 0; i < count; ++i) codes[i] = codes[i] < 0 ? -1 : renumbered[codes[i]];
}

}  // namespace oddsmith
