#include "files/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

[[noreturn]] void refuse_open_quote(std::size_t line) {
  throw InputError(fmt::format(
      "A quote opens on line {} and does not close with its cell, so it would swallow the rows "
      "after it. Close or remove it.",
      line));
}

/// The closing quote of the cell that opens at `opening`; doubled quotes are part of the text.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

/// Two stray quotes make one valid cell of the rows between them. It shows in lines that each have
/// a full row's cells, with numbers in the same columns.
bool is_several_rows(std::string_view record, char delimiter, std::size_t width) {
  std::string unquoted(record);
  std::erase(unquoted, '"');
  RecordScanner lines(unquoted, delimiter);
  std::vector<bool> numeric(width, true);
  for (Row row; lines.next(row);) {
    if (row.cells.size() != width) return false;
    for (std::size_t i = 0; i < width; ++i) numeric[i] = numeric[i] && read_number(row.cells[i]);
  }
  return width > 1 && std::ranges::find(numeric, true) != numeric.end();
}

}  // namespace

std::size_t Row::filled() const {
  return std::ranges::count_if(cells, [](const std::string& text) { return !text.empty(); });
}

std::string_view Row::cell(std::size_t column) const {
  return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

bool RecordScanner::next(Row& row) {
  if (at_ == text_.size()) return false;
  const std::size_t start = at_;
  row.line = line_;
  std::size_t count = 0;
  while (true) {
    if (count == row.cells.size()) row.cells.emplace_back();
    read_cell(row.cells[count++]);
    if (delimiter_ == ' ') skip_spaces();
    if (at_ == text_.size() || is_line_end(text_[at_])) break;
    if (delimiter_ != ' ') ++at_;
  }
  row.cells.resize(count);
  if (line_ > row.line && is_several_rows(text_.substr(start, at_ - start), delimiter_, count)) {
    refuse_open_quote(open_line_);
  }
  if (at_ < text_.size()) at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
  ++line_;
  return true;
}

void RecordScanner::read_cell(std::string& cell) {
  cell.clear();
  skip_spaces();
  if (at_ < text_.size() && text_[at_] == '"') read_quoted(cell);
  const std::size_t start = at_;
  while (!at_cell_end()) ++at_;
  cell.append(text_, start, at_ - start);
  if (const std::string_view inner = trim(cell); inner.size() != cell.size()) {
    cell = std::string(inner);
  }
}

void RecordScanner::read_quoted(std::string& cell) {
  const std::size_t closing = closing_quote(text_, at_);
  if (closing == npos) refuse_open_quote(line_);
  for (++at_; at_ < closing; at_ += text_[at_] == '"' ? 2 : 1) cell += text_[at_];
  at_ = closing + 1;
  if (const std::size_t breaks = count_line_ends(cell); breaks > 0) {
    if (delimiter_ != ' ') skip_spaces();
    if (!at_cell_end()) refuse_open_quote(line_);
    open_line_ = line_;
    line_ += breaks;
  }
}

void RecordScanner::skip_spaces() {
  while (at_ < text_.size() && text_[at_] == ' ') ++at_;
}

bool RecordScanner::at_cell_end() const {
  return at_ == text_.size() || text_[at_] == delimiter_ || is_line_end(text_[at_]);
}

std::size_t count_line_ends(std::string_view text) {
  const auto ends_line = [](char c, char next) {
    return static_cast<unsigned>(c == '\n') |
           (static_cast<unsigned>(c == '\r') & static_cast<unsigned>(next != '\n'));
  };
  // A fixed run with a byte-sized sum is the form that compilers turn into vector code.
  constexpr std::size_t run = 128;
  std::size_t count = 0;
  for (; text.size() > run; text.remove_prefix(run)) {
    std::uint8_t sum = 0;
    for (std::size_t i = 0; i < run; ++i) sum += ends_line(text[i], text[i + 1]);
    count += sum;
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    count += ends_line(text[i], i + 1 < text.size() ? text[i + 1] : '\0');
  }
  return count;
}

std::size_t complete_rows(std::string_view text, char delimiter) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may follow
  const auto opens_cell = [&](std::size_t at) {
    while (at > 0 && text[at - 1] == ' ' && delimiter != ' ') --at;
    return at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1]);
  };
  std::size_t rows_end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t quote_at = std::min(text.find('"', at), text.size());
    for (std::size_t end = quote_at; end > std::max(at, rows_end); --end) {
      if (is_line_end(text[end - 1])) rows_end = end;
    }
    if (quote_at == text.size()) break;
    const std::size_t closing = opens_cell(quote_at) ? closing_quote(text, quote_at) : quote_at;
    if (closing == npos) break;
    at = closing + 1;
  }
  return rows_end;
}

}  // namespace oddsmith::files
