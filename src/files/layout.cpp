#include "files/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "files/tally.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t most_title_rows = 60;
constexpr std::size_t most_unit_rows = 3;

/// Years are common enough as column names.
bool is_value(std::string_view cell) {
  const auto number = read_number(cell);
  return number && (cell.size() != 4 || number->value < 1900 || number->value > 2100);
}

/// Whether the first row has no values, and none of its cells comes again in its column.
bool starts_with_names(std::span<const Row> rows) {
  const Row& row = rows.front();
  if (rows.size() == 1 || std::ranges::any_of(row.cells, is_value)) return false;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::string& cell = row.cells[column];
    if (!cell.empty() && occurrences(rows, column, cell) > 1) return false;
  }
  return true;
}

/// Whether the first row has words above columns of numbers, as a row of units or questions has.
bool starts_with_units(std::span<const Row> rows, std::size_t width) {
  if (rows.size() < 3) return false;
  const auto below = rows.subspan(std::min(rows.size() - 2, most_unit_rows));
  std::size_t numeric = 0;
  bool words = false;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string_view cell = rows.front().cell(column);
    if (read_number(cell)) return false;
    const bool word = !MissingValues().contains(cell) && !is_missing_number(cell);
    if (holds_numbers(below, column)) {
      ++numeric;
      words = words || word;
    } else if (word && occurrences(rows, column, cell) > 1) {
      return false;
    }
  }
  return words && numeric > 1;
}

bool has_gap(const Row& above, const Row& below) {
  std::size_t last_line = above.line;
  for (const std::string& cell : above.cells) last_line += count_line_ends(cell);
  return below.line > last_line + 1;
}

/// Whether row `i` heads the rows below it, although the row above it is as full: a title with
/// delimiters in it, which is too wide for the table or stands an empty line apart.
bool follows_wide_title(std::span<const Row> rows, std::size_t i) {
  const Row& row = rows[i];
  const auto table = rows.subspan(i);
  if (table.size() < 3) return false;
  const bool apart = rows[i - 1].filled() > row.cells.size() ||
                     (has_gap(rows[i - 1], row) && !has_gap(row, table[1]));
  return apart && row.filled() == std::ranges::max(table, {}, &Row::filled).filled() &&
         starts_with_names(table) && starts_with_units(table, row.cells.size());
}

/// Titles, export details and names of column groups mostly fill fewer cells than the header below.
std::size_t find_header(std::span<const Row> rows) {
  const std::size_t fullest = std::ranges::max(rows, {}, &Row::filled).filled();
  const auto several = [&](const Row& row) { return row.filled() > 1 || fullest == 1; };
  std::size_t header = std::ranges::find_if(rows, several) - rows.begin();
  if (header == 1 && fullest == 2 && rows[0].cell(0).empty() && rows[0].cells.size() == 2 &&
      !starts_with_names(rows.subspan(1))) {
    return 0;  // one column beside unnamed row numbers
  }
  std::size_t filled = 0;
  for (std::size_t i = header; i < std::min(rows.size(), most_title_rows); ++i) {
    const Row& row = rows[i];
    if (row.cell(0).starts_with("# ") || row.cell(0).starts_with("##")) continue;
    if (i > header && row.filled() > filled && starts_with_names(rows.subspan(i))) header = i;
    if (i == header + 1 && follows_wide_title(rows, i)) header = i;
    // An unnamed first column holds row names, and does not make the header less full.
    const bool row_names = row.cell(0).empty() && row.filled() + 1 == row.cells.size();
    filled = std::max(filled, row.filled() + (row_names ? 1 : 0));
  }
  return header;
}

/// The most common number of cells from `least` up, and how many rows have it.
std::pair<std::size_t, std::size_t> usual_width(std::span<const Row> rows, std::size_t least) {
  std::map<std::size_t, std::size_t> counts{{0, 0}};
  for (const Row& row : rows) {
    if (row.cells.size() >= least) ++counts[row.cells.size()];
  }
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

bool is_empty_from(std::span<const Row> rows, std::size_t first) {
  return std::ranges::all_of(rows, [&](const Row& row) {
    return first >= row.cells.size() ||
           std::ranges::all_of(std::span(row.cells).subspan(first), &std::string::empty);
  });
}

bool starts_with_row_names(std::span<const Row> rows) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(rows, [&](const Row& row) { return seen.insert(row.cell(0)).second; });
}

/// Allows for a delimiter that ends only the header or only the rows, and for R's row names.
void match_width(Layout& layout) {
  const std::size_t width = usual_width(layout.sample, 1).first;
  auto& names = layout.names;
  if (layout.sample.empty()) return;
  if (is_empty_from({&layout.header, 1}, width) && is_empty_from(layout.sample, names.size())) {
    names.resize(width);
  } else if (width == names.size() + 1 && width > 2 && starts_with_row_names(layout.sample)) {
    names.emplace(names.begin());
    layout.notes.emplace_back(
        "The header is one name short, so the first column was taken for row names, as R writes "
        "them.");
  }
}

/// The first rows that are not empty. An unclosed quote ends them early.
std::vector<Row> first_rows(RecordScanner scanner, std::size_t most,
                            std::exception_ptr* failure = nullptr) {
  std::vector<Row> rows;
  try {
    for (Row row; rows.size() < most && scanner.next(row);) {
      if (row.filled() > 0) rows.push_back(row);
    }
  } catch (const InputError&) {
    if (failure) *failure = std::current_exception();
  }
  return rows;
}

/// The delimiter that splits the most rows, and the most of them alike. Commas lose a tie, as they
/// also stand in numbers.
char find_delimiter(std::string_view text) {
  char best = 0;
  std::size_t best_score = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (text.find(delimiter) == std::string_view::npos) continue;
    const auto rows = first_rows(RecordScanner(text, delimiter), 2 * most_title_rows);
    const std::size_t split =
        std::ranges::count_if(rows, [](const Row& row) { return row.cells.size() > 1; });
    const std::size_t score = split + usual_width(rows, 2).second;
    if (score > best_score && (3 * split >= rows.size() || delimiter == ',')) {
      best = delimiter;
      best_score = score;
    }
  }
  // Spaces may as well stand inside a single column of labels or dates, so numbers must show them.
  const auto rows = first_rows(RecordScanner(text, ' '), 2 * most_title_rows);
  const auto [width, alike] = usual_width(rows, 2);
  if (best_score < 2 * alike && 10 * best_score < 9 * rows.size() && rows[0].cells.size() > 1) {
    for (std::size_t column = 0; column < width; ++column) {
      if (holds_numbers(std::span(rows).subspan(1), column)) return ' ';
    }
  }
  return best == 0 ? ',' : best;
}

/// The delimiter that a first line such as `sep=;` gives to spreadsheets, or 0.
char announced_delimiter(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const std::string_view hint = line.substr(line.starts_with('"') ? 1 : 0);
  if (hint.size() < 5 || lower_ascii(hint.substr(0, 4)) != "sep=" || hint[4] == '"') return 0;
  return hint.find_first_not_of(std::string{hint[4], '"'}, 5) == std::string_view::npos ? hint[4]
                                                                                        : '\0';
}

void refuse_other_content(std::string_view text) {
  if (text.substr(0, text.find_first_of("\r\n")).find('\0') != std::string_view::npos ||
      text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse_encoding("line 1");
  }
  const std::string start = lower_ascii(trim(text.substr(0, 64)));
  for (const std::string_view opening :
       {"{\"", "[{", "{\n", "[\n", "{\r", "[\r", "<?xml", "<!doctype", "<html", "<table"}) {
    if (start.starts_with(opening)) {
      throw InputError("The file holds JSON, XML or a web page. Save the table as CSV.");
    }
  }
}

}  // namespace

std::string PlaceNames::operator()(std::size_t line) const {
  return fmt::format("{} {}{}", noun, line, suffix);
}

std::string PlaceNames::range(std::size_t first, std::size_t last) const {
  return first == last ? (*this)(first) : fmt::format("{}s {} to {}{}", noun, first, last, suffix);
}

bool holds_numbers(std::span<const Row> rows, std::size_t column) {
  std::size_t numbers = 0;
  for (const Row& row : rows.first(std::min<std::size_t>(rows.size(), 50))) {
    const std::string_view cell = row.cell(column);
    if (MissingValues().contains(cell) || is_missing_number(cell)) continue;
    if (!read_number(cell)) return false;
    ++numbers;
  }
  return numbers > 1;
}

std::size_t occurrences(std::span<const Row> rows, std::size_t column, std::string_view text) {
  return std::ranges::count(rows, text, [&](const Row& row) { return row.cell(column); });
}

Layout find_layout(std::vector<Row> rows, const PlaceNames& place, bool sheet) {
  Layout layout;
  const std::size_t header = find_header(rows);
  layout.header = rows[header];
  layout.names = layout.header.cells;
  if (layout.names.size() > most_columns) {
    throw InputError(fmt::format("The table has {}; the limit is {}.",
                                 counted(layout.names.size(), "column"), count_text(most_columns)));
  }
  if (!std::ranges::all_of(layout.names, is_utf8)) refuse_encoding(place(layout.header.line));
  if (header > 0) {
    layout.notes.push_back(fmt::format("Skipped {} above the column names.",
                                       place.range(rows[0].line, rows[header - 1].line)));
  }
  if (const auto value = std::ranges::find_if(layout.names, is_value);
      value != layout.names.end()) {
    layout.doubts.push_back(
        fmt::format("The column names come from {}, which has values such as {}; if the header is "
                    "missing, add one.",
                    place(layout.header.line), quote(*value)));
  }

  std::size_t first = header + 1;
  while (first < std::min(rows.size(), header + 1 + most_unit_rows) &&
         starts_with_units(std::span(rows).subspan(first), layout.names.size())) {
    ++first;
  }
  layout.last_header_line = rows[first - 1].line;
  if (first > header + 1) {
    layout.notes.push_back(
        fmt::format("Skipped {} as a second header, with words above columns of numbers.",
                    place.range(rows[header + 1].line, layout.last_header_line)));
  }
  rows.erase(rows.begin(), rows.begin() + first);
  layout.sample = std::move(rows);
  if (!sheet) match_width(layout);
  return layout;
}

TextLayout find_text_layout(std::string_view head, bool complete, char delimiter) {
  const std::size_t start = head.starts_with("\uFEFF") ? 3 : 0;
  std::string_view text = head.substr(start);
  refuse_other_content(text);
  if (!complete) text = text.substr(0, text.find_last_of("\r\n") + 1);

  const char announced = announced_delimiter(text);
  if (delimiter == 0) delimiter = announced == 0 ? find_delimiter(text) : announced;
  RecordScanner scanner(text, delimiter);
  Row skipped;
  if (announced != 0) scanner.next(skipped);

  std::exception_ptr failure;
  auto rows = first_rows(scanner, sample_rows, &failure);
  if (failure && (complete || rows.size() < 2)) std::rethrow_exception(failure);
  if (rows.empty()) throw InputError("The file is empty: it has no header and no data rows.");

  TextLayout layout{find_layout(std::move(rows), {}, false), delimiter};
  while (scanner.line() <= layout.last_header_line && scanner.next(skipped)) {
  }
  layout.data_offset = start + scanner.offset();
  layout.data_line = scanner.line();
  if (announced != 0) layout.notes.emplace_back("Skipped line 1, which names the delimiter.");
  return layout;
}

}  // namespace oddsmith::files
