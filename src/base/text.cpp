#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <vector>

#include "oddsmith/error.hpp"

namespace oddsmith {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string mapped(std::string_view text, unsigned options) {
  options |= unsigned{UTF8PROC_STABLE} | unsigned{UTF8PROC_COMPOSE};
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &result,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  if (size < 0) throw InputError("A name or label is not valid UTF-8.");
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(size)};
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

std::vector<std::string> characters(std::string_view text) {
  std::vector<std::string> result;
  for (const char byte : text) {
    if (result.empty() || !continues_character(byte)) result.emplace_back();
    result.back() += byte;
  }
  return result;
}

/// Insertions, deletions, substitutions and swaps of neighbours each count as one edit.
std::size_t edit_distance(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::vector<std::string> nearest_names(std::string_view name, std::span<const std::string> names) {
  const auto wanted = characters(fold_case(trim(name)));
  std::size_t best = std::clamp<std::size_t>(wanted.size() / 3, 1, 5);
  std::vector<std::string> nearest;
  for (const std::string& candidate : names) {
    const auto letters = characters(fold_case(trim(candidate)));
    if (letters.size() > wanted.size() + best || wanted.size() > letters.size() + best) continue;
    const std::size_t distance = edit_distance(wanted, letters);
    if (distance < best) nearest.clear();
    best = std::min(best, distance);
    if (distance == best) nearest.push_back(candidate);
  }
  return nearest;
}

std::string listed(std::span<const std::string> items, std::size_t most, std::string_view word) {
  std::string text;
  const std::size_t shown = std::min(items.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", word) : ", ";
    text += quote(items[i]);
  }
  if (shown < items.size()) {
    text += fmt::format(" {} {} more", word, count_text(items.size() - shown));
  }
  return text;
}

}  // namespace

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            static_cast<utf8proc_ssize_t>(text.size()), nullptr, 0,
                            UTF8PROC_STABLE) >= 0;
}

std::string nfc(std::string_view text) {
  return is_ascii(text) ? std::string(text) : mapped(text, 0);
}

std::string fold_case(std::string_view text) {
  return mapped(text, unsigned{UTF8PROC_COMPAT} | unsigned{UTF8PROC_CASEFOLD});
}

std::string_view trim(std::string_view text) {
  static constexpr std::array<std::string_view, 9> spaces{
      " ", "\t", "\r", "\n", "\u00A0", "\u3000", "\u200B", "\uFEFF", std::string_view("\0", 1)};
  const auto plain = [](unsigned char byte) { return byte > ' ' && byte < 0x80; };
  if (text.empty() || (plain(text.front()) && plain(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string number_label(double value) {
  if (value == 0) return "0";
  const std::string text = fmt::format("{:.15g}", value);
  return parse_number(text) == value ? text : fmt::format("{}", value);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

std::string count_text(double count) {
  if (count != std::floor(count) || std::abs(count) > 1e18) return fmt::format("{:.6g}", count);
  return fmt::format("{}", fmt::group_digits(static_cast<unsigned long long>(count)));
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string quote(std::string_view text) {
  std::size_t length = 120;
  if (text.size() <= length) return fmt::format("'{}'", text);
  while (length > 0 && continues_character(text[length])) --length;
  return fmt::format("'{}...'", text.substr(0, length));
}

std::string quoted_list(std::span<const std::string> items, std::size_t most) {
  return listed(items, most, "and");
}

std::optional<std::size_t> match_name(std::string_view name, std::span<const std::string> names) {
  const auto exact = std::ranges::find(names, nfc(name));
  if (exact != names.end()) return exact - names.begin();
  const std::string loose = fold_case(trim(name));
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (fold_case(trim(names[i])) != loose) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::string unknown_name(std::string_view name, std::span<const std::string> names,
                         std::string_view kind, std::string_view where) {
  const auto nearest = nearest_names(name, names);
  std::string hint;
  if (!nearest.empty()) {
    hint = fmt::format(" Did you mean {}?", listed(nearest, 4, "or"));
  } else if (!names.empty()) {
    hint = fmt::format(" Choose from {}.", listed(names, 12, "or"));
  }
  return fmt::format("There is no {} {}{}.{}", kind, quote(name), where, hint);
}

std::size_t find_name(std::string_view name, std::span<const std::string> names,
                      std::string_view kind) {
  if (const auto index = match_name(name, names)) return *index;
  throw InputError(unknown_name(name, names, kind));
}

}  // namespace oddsmith
