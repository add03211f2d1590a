#include "present/escape.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "oddsmith/document.hpp"

namespace oddsmith {
namespace {

struct Character {
  utf8proc_int32_t code;  ///< negative for a byte that is not UTF-8
  std::size_t bytes;
};

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &code);
  return bytes > 0 ? Character{code, static_cast<std::size_t>(bytes)} : Character{-1, 1};
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool needs_escape(utf8proc_int32_t code) {
  const auto within = [code](int low, int high) { return code >= low && code <= high; };
  const bool control = code < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x2029);
  const bool bidirectional =
      code == 0x061C || within(0x200E, 0x200F) || within(0x202A, 0x202E) || within(0x2066, 0x2069);
  return control || bidirectional || within(0xFFFE, 0xFFFF);  // XML forbids the last two
}

/// The number of bytes at the start of the text that fit in `width` cells.
std::size_t fitting_bytes(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  for (std::size_t used = 0; bytes < text.size();) {
    const Character next = first_character(text.substr(bytes));
    used += display_width(text.substr(bytes, next.bytes));
    if (used > width && bytes > 0) break;
    bytes += next.bytes;
  }
  return bytes;
}

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code < 0) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (code == '\n' || code == '\t') {
      result += code == '\n' ? "\\n" : "\\t";
    } else if (needs_escape(code)) {
      result += fmt::format("\\u{:04x}", code);  // JSON's spelling, on which json_string relies
    } else {
      result += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return result;
}

std::string markdown_text(std::string_view text) {
  const std::string plain = printable(text);
  std::string result;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    const char before = i > 0 ? plain[i - 1] : ' ';
    const char after = i + 1 < plain.size() ? plain[i + 1] : ' ';
    const bool markup = std::string_view("\\`*[]<>|&$#").find(c) != std::string_view::npos;
    const bool emphasis = (c == '_' && !(is_alphanumeric(before) && is_alphanumeric(after))) ||
                          (c == '~' && (before != ' ' || after != ' '));
    const bool link = c == '@' || (c == ':' && after == '/') ||
                      (c == '.' && std::string_view(plain).substr(0, i).ends_with("www"));
    if (markup || emphasis || link) result += '\\';
    result += c;
  }
  return result;
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return result;
}

std::string json_string(std::string_view text) {
  return printable(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::size_t display_width(std::string_view text) {
  if (is_plain(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    width += static_cast<std::size_t>(code < 0 ? 1 : utf8proc_charwidth(code));
    text.remove_prefix(bytes);
  }
  return width;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (std::size_t end = 0; (end = fitting_bytes(text, width)) < text.size();) {
    const std::size_t space = text.rfind(' ', end);
    const bool at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(text.substr(0, at_space ? space : end));
    text.remove_prefix(at_space ? space + 1 : end);
  }
  lines.emplace_back(text);
  return lines;
}

std::string shorten(std::string_view text, std::size_t width) {
  std::string plain = printable(text);
  if (display_width(plain) <= width) return plain;
  return plain.substr(0, fitting_bytes(plain, std::max<std::size_t>(width, 4) - 3)) + "...";
}

}  // namespace oddsmith
