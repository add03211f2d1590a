#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace oddsmith {

/// Users' text as it must be written to stay text. Each includes what `printable` does.
std::string markdown_text(std::string_view text);
/// For HTML and SVG, in content and in quoted attributes.
std::string xml_text(std::string_view text);
/// With its quotes.
std::string json_string(std::string_view text);

/// The terminal cells that printable text takes: two for a Korean syllable.
std::size_t display_width(std::string_view text);
/// Breaks printable text into lines at spaces, and inside a word that is longer than a line.
std::vector<std::string> wrap(std::string_view text, std::size_t width);
/// Printable text, ending in "..." if it had to be cut to fit.
std::string shorten(std::string_view text, std::size_t width);

}  // namespace oddsmith
