#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command_line.hpp"

// The kinds of value that options take. Each target must outlive its setter.

namespace oddsmith::cli {

double to_number(std::string_view text);
/// Splits at commas, but not inside parentheses or backticks.
std::vector<std::string> split_list(std::string_view text);

/// The target is a string or an optional one.
template <class Target>
Setter text_into(Target& target) {
  return [&target](const std::string& value) { target = value; };
}

/// The target is a double or an optional one.
template <class Target>
Setter number_into(Target& target) {
  return [&target](const std::string& value) { target = to_number(value); };
}

/// One of the words; the first stands for the enumeration's first value, and so on.
Setter choice(std::vector<std::string> words, std::function<void(int index)> set);

template <class Enum, class Target>
Setter choice_into(Target& target, std::vector<std::string> words) {
  return choice(std::move(words), [&target](int index) { target = static_cast<Enum>(index); });
}

Setter level_into(double& target);
/// A list with commas, as written.
Setter list_into(std::vector<std::string>& target);
/// A list of column names, from which backticks are removed.
Setter columns_into(std::vector<std::string>& target);
/// NAME=VALUE, or a list of them. `add` returns false for a name that it already has.
Setter pairs(std::function<bool(std::string name, std::string value)> add);

}  // namespace oddsmith::cli
