#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "files/cell.hpp"
#include "oddsmith/table.hpp"

// A column's type follows from a tally of all its cells.

namespace oddsmith::files {

/// The first cell of some kind.
struct Example {
  std::string text;
  std::size_t row = 0;

  explicit operator bool() const { return !text.empty(); }
  void offer(std::string_view cell, std::size_t at);
};

struct Tally {
  std::size_t numbers = 0;
  std::size_t truths = 0;
  std::size_t words = 0;
  Example word, yes, no;
  Example point, comma, doubtful_point, doubtful_comma;
  Example grouped, typographic, long_whole;

  // Known only when the column was read as labels.
  std::size_t dressed = 0;
  std::size_t dates = 0;
  std::size_t distinct_numeric = 0;  ///< labels that are numbers, dressed or not
  Example error;

  /// Counts a trimmed cell that is not missing, and returns its value: NaN for a word.
  double add_cell(std::string_view cell, char decimal, std::size_t row, std::size_t count = 1);
  /// Counts a distinct label, which first stands in `row`.
  void add_label(std::string_view label, char decimal, std::size_t row, std::size_t count);
  /// Adds the tally of the rows from `first_row` on.
  void merge(const Tally& later, std::size_t first_row);
};

/// What the work asks of a column; see ColumnNeeds. A later need overrides an earlier one.
enum class Need { none, any_type, factor, numbers, labels, verbatim };

/// What the rest of the file says about decimal marks.
struct Notation {
  char stated = 0;  ///< by the user
  /// The delimiter. A workbook counts as comma-separated, as its numbers have points.
  char delimiter = ',';
  bool points = false;  ///< whether some column of the first rows proves a decimal point
  bool commas = false;
};

struct Verdict {
  ColumnType type = ColumnType::number;
  char decimal = '.';
  bool dates = false;
  /// Why the column cannot be taken as it stands, if so, and what to do: a sentence each.
  std::string problem;
  std::string remedy;
};

using Locator = std::function<std::string(std::size_t row)>;

struct ColumnContext {
  std::string_view name;
  Need need = Need::any_type;
  bool stored_as_text = false;  ///< whether the file itself says that the column is text
  Notation notation;
  Locator place;
};

/// A column needed as a factor becomes a category where there is a problem.
Verdict judge(const Tally& tally, const ColumnContext& column);

/// Refuses the text at `place` for not being UTF-8.
[[noreturn]] void refuse_encoding(std::string_view place);

}  // namespace oddsmith::files
