// Everything that oddsmith itself reads from a text table: its layout, rows, totals and cells.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "files/layout.hpp"
#include "files/short_number.hpp"
#include "files/summary_rows.hpp"
#include "files/tally.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// The fast way to read a number must agree with the general one.
void check_cell(std::string_view cell) {
  for (const char decimal : {'.', ','}) {
    const ShortNumber quick = read_short_number(cell, decimal);
    if (quick.decimals < 0) continue;
    const auto general = read_number(cell, decimal);
    require(general && std::bit_cast<std::uint64_t>(general->value) ==
                           std::bit_cast<std::uint64_t>(quick.value));
  }
}

/// A text is cut into blocks only where the scanner ends a row, and lines are counted alike.
std::vector<Row> scan(std::string_view text, char delimiter) {
  const std::size_t cut = complete_rows(text.substr(0, text.size() / 2), delimiter);
  bool cut_ends_a_row = cut == 0;
  std::vector<Row> rows;
  RecordScanner scanner(text, delimiter);
  for (Row row; scanner.next(row);) {
    if (row.filled() > 0) rows.push_back(row);
    if (scanner.offset() != cut) continue;
    cut_ends_a_row = true;
    require(scanner.line() == 1 + count_line_ends(text.substr(0, cut)));
  }
  require(cut_ends_a_row);
  return rows;
}

void judge_column(const std::vector<Row>& rows, std::size_t column, char delimiter) {
  Tally tally;
  for (const Row& row : rows) {
    check_cell(row.cell(column));
    if (!row.cell(column).empty()) tally.add_label(row.cell(column), '.', row.line, 1);
  }
  for (const Need need : {Need::any_type, Need::factor, Need::numbers}) {
    judge(tally, {"x", need, false, {.delimiter = delimiter}, PlaceNames()});
  }
}

void read(std::string_view text, bool complete) {
  const TextLayout layout = find_text_layout(text, complete, 0);
  require(!layout.names.empty() && layout.data_offset <= text.size());
  std::vector<Row> rows = scan(text.substr(layout.data_offset), layout.delimiter);
  drop_footer(rows, layout, {});
  refuse_totals(rows, {}, {});
  for (std::size_t column = 0; column < layout.names.size(); ++column) {
    judge_column(rows, column, layout.delimiter);
  }
}

}  // namespace
}  // namespace oddsmith::files

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    oddsmith::files::read({reinterpret_cast<const char*>(data), size}, size % 4 != 0);
  } catch (const oddsmith::InputError&) {
    return 0;
  }
  return 0;
}
