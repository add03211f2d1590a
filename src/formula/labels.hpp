#pragma once

#include <optional>
#include <string_view>

#include "oddsmith/options.hpp"

namespace oddsmith {

/// What a label says if it is yes, no, true or false, in any letter case.
std::optional<bool> truth_of(std::string_view label);

/// Whether this label is the same as those that differ from it only in case.
inline bool merges_case(std::string_view label, LabelCase rule) {
  return rule == LabelCase::merge || truth_of(label).has_value();
}

/// The number that a label spells, with true as 1 and false as 0.
std::optional<double> label_number(std::string_view label);

}  // namespace oddsmith
