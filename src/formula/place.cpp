#include "formula/place.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <charconv>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace oddsmith {
namespace {

struct Character {
  utf8proc_int32_t code = 0;
  std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
  Character character;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &character.code);
  if (bytes <= 0) return {};
  character.bytes = bytes;
  return character;
}

bool belongs_in_name(utf8proc_int32_t code) {
  const auto category = utf8proc_category(code);
  // Letters, marks and digits are consecutive categories.
  return code == '.' || code == '_' ||
         (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL);
}

}  // namespace

Place Place::start_of(std::string_view text, std::string_view kind) {
  if (text.size() > limits::formula_bytes) {
    throw InputError(fmt::format("The {} has {}, and the limit is {}.", kind,
                                 counted(text.size(), "byte"), count_text(limits::formula_bytes)));
  }
  return {std::make_shared<const std::string>(nfc(text))};
}

void Place::skip_spaces() {
  while (offset < source->size()) {
    const Character next = first_character(rest());
    const bool printable_ascii = next.code > ' ' && next.code < 0x7F;
    if (printable_ascii || !trim(rest().substr(0, next.bytes)).empty()) return;
    offset += next.bytes;
  }
}

void Place::advance(std::size_t bytes) {
  offset += bytes;
  skip_spaces();
}

bool Place::take(std::string_view text) {
  if (!rest().starts_with(text)) return false;
  advance(text.size());
  return true;
}

std::string Place::take_quoted() {
  const std::string_view typed = rest();
  std::string text;
  for (std::size_t i = 1; i < typed.size(); ++i) {
    char byte = typed[i];
    if (byte == typed.front()) {
      advance(i + 1);
      return text;
    }
    if (byte == '\\' && i + 1 < typed.size()) {
      const std::size_t escape = std::string_view("\\\"'`nt").find(typed[i + 1]);
      if (escape != std::string_view::npos) {
        byte = "\\\"'`\n\t"[escape];
        ++i;
      }
    }
    text += byte;
  }
  refuse(fmt::format("This {} is never closed.", typed.front() == '`' ? "backtick" : "quote"));
}

void Place::refuse(std::string_view message) const {
  if (!source) throw InputError(std::string(message));
  constexpr std::size_t context_bytes = 60;
  const std::string_view text = *source;
  std::string line;
  std::size_t indent = 0;
  std::size_t at = 0;
  while (at < text.size() && at <= offset + context_bytes) {
    const Character next = first_character(text.substr(at));
    if (at + context_bytes < offset) {
      line = "...";
      indent = line.size();
    } else {
      const bool control = utf8proc_category(next.code) == UTF8PROC_CATEGORY_CC;
      line += control ? " " : text.substr(at, next.bytes);
      if (at < offset) indent += control ? 1 : utf8proc_charwidth(next.code);
    }
    at += next.bytes;
  }
  if (at < text.size()) line += "...";
  throw InputError(fmt::format("{}\n  {}\n  {}^", message, line, std::string(indent, ' ')));
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const Character next = first_character(text.substr(length));
    if (!belongs_in_name(next.code)) break;
    length += next.bytes;
  }
  return length;
}

std::size_t number_length(std::string_view text) {
  const std::size_t digit = text.starts_with('.') ? 1 : 0;
  if (digit >= text.size() || text[digit] < '0' || text[digit] > '9') return 0;
  double ignored = 0;
  return std::from_chars(text.data(), text.data() + text.size(), ignored).ptr - text.data();
}

}  // namespace oddsmith
