#include "setters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "oddsmith/error.hpp"

namespace oddsmith::cli {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The first place of `wanted` outside parentheses and backticks.
std::size_t find_outside(std::string_view text, char wanted) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '`') quoted = !quoted;
    if (quoted) continue;
    if (text[i] == wanted && depth == 0) return i;
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && depth > 0) --depth;
  }
  return nowhere;
}

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

std::string without_backticks(const std::string& name) {
  const bool quoted =
      name.size() > 2 && name.front() == '`' && name.find('`', 1) == name.size() - 1;
  return quoted ? name.substr(1, name.size() - 2) : name;
}

}  // namespace

double to_number(std::string_view text) {
  double value = NAN;
  const char* end = text.data() + text.size();
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end is given
  if (std::from_chars(text.data(), end, value).ptr != end || !std::isfinite(value)) {
    throw InputError("needs a number");
  }
  return value;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t comma = 0; (comma = find_outside(text, ',')) != nowhere;) {
    items.push_back(trimmed(text.substr(0, comma)));
    text.remove_prefix(comma + 1);
  }
  items.push_back(trimmed(text));
  return items;
}

Setter choice(std::vector<std::string> words, std::function<void(int index)> set) {
  return [words = std::move(words), set = std::move(set)](const std::string& value) {
    const auto found = std::ranges::find(words, value);
    if (found == words.end()) {
      throw InputError(fmt::format("must be {} or {}",
                                   fmt::join(words.begin(), words.end() - 1, ", "), words.back()));
    }
    set(static_cast<int>(found - words.begin()));
  };
}

Setter level_into(double& target) {
  return [&target](const std::string& value) {
    target = to_number(value);
    if (target <= 0 || target >= 1) throw InputError("must lie between 0 and 1, such as 0.95");
  };
}

Setter list_into(std::vector<std::string>& target) {
  return [&target](const std::string& value) {
    for (std::string& item : split_list(value)) {
      if (item.empty()) throw InputError("needs names with a comma between each two");
      target.push_back(std::move(item));
    }
  };
}

Setter columns_into(std::vector<std::string>& target) {
  return [&target](const std::string& value) {
    std::vector<std::string> names;
    list_into(names)(value);
    for (const std::string& name : names) target.push_back(without_backticks(name));
  };
}

Setter pairs(std::function<bool(std::string name, std::string value)> add) {
  return [add = std::move(add)](const std::string& text) {
    const auto is_pair = [](const std::string& item) {
      const std::size_t sign = find_outside(item, '=');
      return sign != nowhere && sign > 0 && item[sign - 1] != '<' && item[sign - 1] != '>';
    };
    std::vector<std::string> items = split_list(text);
    // Otherwise the comma belongs to a value, as in "city=Seoul, Korea" or "age=>5, <=9".
    if (!std::ranges::all_of(items, is_pair)) items = {text};
    for (const std::string& item : items) {
      const std::size_t sign = find_outside(item, '=');
      if (sign == nowhere) throw InputError("needs NAME=VALUE");
      if (!add(without_backticks(trimmed(item.substr(0, sign))), trimmed(item.substr(sign + 1)))) {
        throw InputError("takes one value for each name");
      }
    }
  };
}

}  // namespace oddsmith::cli
