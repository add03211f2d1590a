#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "files/records.hpp"

// Where the table lies in a text file or a sheet, judged from its first rows.

namespace oddsmith::files {

/// The most rows that a layout is judged from.
inline constexpr std::size_t sample_rows = 1000;
inline constexpr std::size_t most_columns = 100'000;

/// How messages name a row's place: "line 5", or "row 5 of sheet 'Data'".
struct PlaceNames {
  std::string noun = "line";
  std::string suffix;

  std::string operator()(std::size_t line) const;
  std::string range(std::size_t first, std::size_t last) const;
};

struct Layout {
  /// One for each cell of a data row; empty for an unnamed column.
  std::vector<std::string> names;
  Row header;
  /// The first data rows.
  std::vector<Row> sample;
  /// The last line of the header, with any rows of units below it.
  std::size_t last_header_line = 0;
  std::vector<std::string> notes;
  /// Notes that could explain why a column is not found.
  std::vector<std::string> doubts;
};

/// `rows` are the first rows that are not empty; there must be one. In a sheet, rows may end early.
Layout find_layout(std::vector<Row> rows, const PlaceNames& place, bool sheet);

struct TextLayout : Layout {
  char delimiter = ',';
  std::size_t data_offset = 0;
  std::size_t data_line = 1;
};

/// `head` is the start of a text table, or all of it. The delimiter is worked out if it is 0.
TextLayout find_text_layout(std::string_view head, bool complete, char delimiter);

/// Whether at least two rows have a value in the column, and all such values are numbers.
bool holds_numbers(std::span<const Row> rows, std::size_t column);
/// The rows that have `text` in the column.
std::size_t occurrences(std::span<const Row> rows, std::size_t column, std::string_view text);

}  // namespace oddsmith::files
