#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "oddsmith/error.hpp"

namespace oddsmith {

/// A position in something that the user typed.
struct Place {
  std::shared_ptr<const std::string> source;
  std::size_t offset = 0;

  /// The start of `text`, in NFC. `kind` is a noun, for refusing a text that is too long.
  static Place start_of(std::string_view text, std::string_view kind);

  std::string_view rest() const { return std::string_view(*source).substr(offset); }
  void skip_spaces();
  /// These also move past the spaces that follow.
  void advance(std::size_t bytes);
  bool take(std::string_view text);
  /// What stands between the quote or backtick here and its partner, with escapes resolved.
  std::string take_quoted();

  /// Throws InputError with the message, then the text with a caret under this place.
  [[noreturn]] void refuse(std::string_view message) const;

  /// Does the work, and adds this place to an InputError that it throws.
  template <class Work>
  auto blame(const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }
};

/// The bytes of the name that starts `text`: letters of any script, digits, `.` and `_`.
std::size_t name_length(std::string_view text);
/// The bytes of the unsigned decimal number that starts `text`, or 0.
std::size_t number_length(std::string_view text);

}  // namespace oddsmith
