#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Arrow parses a text table's regular stretches. This scanner reads its top, its bottom and any
// stretch that Arrow rejects or would misread, as it knows lines and notices an unclosed quote.

namespace oddsmith::files {

struct Row {
  std::size_t line = 0;            ///< where it starts, from 1
  std::vector<std::string> cells;  ///< trimmed

  /// The number of cells that are not empty.
  std::size_t filled() const;
  /// Empty beyond the row's end.
  std::string_view cell(std::size_t column) const;
};

class RecordScanner {
 public:
  /// A space as the delimiter stands for any run of spaces.
  RecordScanner(std::string_view text, char delimiter, std::size_t first_line = 1)
      : text_(text), delimiter_(delimiter), line_(first_line) {}

  /// Reads the next row, which may be empty. Throws InputError at an unclosed quote.
  bool next(Row& row);
  std::size_t offset() const { return at_; }
  std::size_t line() const { return line_; }

 private:
  void read_cell(std::string& cell);
  void read_quoted(std::string& cell);
  void skip_spaces();
  bool at_cell_end() const;

  std::string_view text_;
  char delimiter_;
  std::size_t line_;
  std::size_t at_ = 0;
  std::size_t open_line_ = 0;  ///< where the row's last cell of several lines starts
};

/// Line ends of any kind: LF, CR LF and CR.
std::size_t count_line_ends(std::string_view text);
/// The length of the complete rows at the start of `text`, which more text may follow.
std::size_t complete_rows(std::string_view text, char delimiter);

}  // namespace oddsmith::files
