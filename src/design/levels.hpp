#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "design/input.hpp"
#include "design/keys.hpp"

namespace oddsmith {

/// A factor's levels, and the keys in the training table that stand for each.
struct Levels {
  std::vector<std::string> labels;
  std::vector<std::pair<Key, std::int32_t>> keys;

  /// The level that the user means by `label`. Throws InputError with the nearest.
  std::size_t find(std::string_view label, std::string_view variable) const;
  /// Moves a level to the front, and keeps the order of the others.
  void make_first(std::size_t level);
};

std::string label_of(const Input& input, const Table& table, Key key);

/// Sorts and labels the keys that occur. Labels that differ only in case are merged, with a note,
/// kept apart or refused.
Levels fix_levels(const Input& input, const Table& table, std::vector<Key> keys,
                  std::vector<std::string>& notes);

/// Finds known levels in a new table by their text, whatever the type of its column.
LevelMap match_levels(const Input& input, const Table& table,
                      const std::vector<std::string>& levels);

}  // namespace oddsmith
