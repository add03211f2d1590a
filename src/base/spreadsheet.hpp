#pragma once

#include <string>
#include <string_view>

namespace oddsmith {

/// Text as a CSV cell: quoted where it must be, and behind an apostrophe where a spreadsheet would
/// take it for a formula. A signed number stays a number.
std::string csv_cell(std::string_view text);
/// Adds that cell to `line`.
void append_csv_cell(std::string& line, std::string_view text);

}  // namespace oddsmith
