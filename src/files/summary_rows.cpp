#include "files/summary_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

constexpr std::size_t most_footer_rows = 20;
constexpr std::size_t most_summary_rows = 6;

bool is_summary_word(std::string_view cell) {
  static constexpr std::array<std::string_view, 38> words{
      "total",   "totals", "grandtotal", "subtotal", "sum",   "all",   "overall", "mean",
      "average", "avg",    "median",     "somma",    "합계",  "총계",  "소계",    "총합",
      "총합계",  "계",     "전체",       "평균",     "전국",  "合計",  "合计",    "总计",
      "總計",    "総計",   "小計",       "小计",     "平均",  "summe", "gesamt",  "insgesamt",
      "totale",  "totaal", "somme",      "suma",     "Итого", "Всего"};
  if (cell.empty() || cell.size() > 40 || is_digit(cell[0]) || cell[0] == '-') return false;
  std::string word = lower_ascii(cell.substr(0, cell.find('(')));
  if (word.starts_with("total ") || word.ends_with(" total")) return true;
  std::erase_if(word, [](char c) { return c == ' ' || c == ':' || c == '.' || c == '-'; });
  return std::ranges::find(words, word) != words.end();
}

std::optional<double> value_in(const Row& row, std::size_t column) {
  const auto number = read_number(row.cell(column));
  return number ? std::optional(number->value) : std::nullopt;
}

struct ColumnFacts {
  std::size_t numbers = 0;
  std::size_t empty = 0;
  std::size_t nonzero = 0;
  double sum = 0;
  double largest = -std::numeric_limits<double>::infinity();
  bool whole = true;

  ColumnFacts(std::span<const Row> rows, std::size_t column) {
    for (const Row& row : rows) {
      empty += row.cell(column).empty() ? 1 : 0;
      const auto value = value_in(row, column);
      if (!value) continue;
      ++numbers;
      nonzero += *value == 0 ? 0 : 1;
      sum += *value;
      largest = std::max(largest, *value);
      whole = whole && *value == std::trunc(*value);
    }
  }

  bool sums_to(double value) const {
    return nonzero > 1 && value != 0 && std::abs(value - sum) <= 1e-9 * std::abs(sum);
  }
};

/// Whether every number in `row`, and at least `least` of them, is the sum of its column.
bool holds_sums(const Row& row, std::span<const Row> others, std::size_t least) {
  std::size_t sums = 0;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const auto value = value_in(row, column);
    if (!value) continue;
    const ColumnFacts facts(others, column);
    if (facts.sums_to(*value)) {
      ++sums;
    } else if (*value != facts.sum) {
      return false;
    }
  }
  return sums >= least;
}

/// "total" and "average" can be real answers, so the row must also differ from the others.
bool stands_out(const Row& row, std::size_t label, std::span<const Row> others) {
  if (others.size() < 2 || occurrences(others, label, row.cells[label]) > 0) return false;
  if (holds_numbers(others, label)) return true;
  bool above = false;
  bool below = false;
  for (std::size_t column = 0; column < others.front().cells.size(); ++column) {
    const ColumnFacts facts(others, column);
    const auto value = value_in(row, column);
    if (row.cell(column).empty() && facts.empty == 0 && others.size() >= 8) return true;
    if (!value || facts.numbers < 2) continue;
    if (facts.sums_to(*value) || (facts.whole && *value != std::trunc(*value))) return true;
    above = above || (facts.largest > 0 && *value > 2 * facts.largest);
    below = below || (facts.sum > 2 * facts.largest && *value < facts.largest);
  }
  return above && !below;
}

bool is_remark(std::span<const Row> rows, std::size_t width) {
  const Row& row = rows.back();
  const auto others = rows.first(rows.size() - 1);
  const auto text = std::ranges::find_if_not(row.cells, &std::string::empty);
  const bool marked = text->starts_with("# ") || text->starts_with('*') || text->starts_with("※") ||
                      text->starts_with("```");
  if (marked && row.cells.size() != width) return true;
  if (row.filled() > 1 || width < 2 || read_number(*text)) return false;
  if (marked || (text->find(':') != std::string::npos && !is_date_or_time(*text))) return true;
  // A lone word may be a row cut short, or a name whose other values are missing.
  const bool apart = row.line > others.back().line + 1;
  const bool misplaced =
      row.cells.size() != width || holds_numbers(others, text - row.cells.begin());
  return text->find(' ') != std::string::npos && !is_date_or_time(*text) && (apart || misplaced);
}

}  // namespace

std::string drop_footer(std::vector<Row>& rows, const Layout& layout, const PlaceNames& place) {
  std::size_t end = rows.size();
  while (end > 1 && rows.size() - end < most_footer_rows &&
         is_remark(std::span(rows).first(end), layout.names.size())) {
    --end;
  }
  if (end == rows.size()) return {};
  const std::string range = place.range(rows[end].line, rows.back().line);
  rows.resize(end);
  return fmt::format("Skipped {} as a remark below the table.", range);
}

void refuse_totals(std::span<const Row> rows, std::span<const Row> accepted,
                   const PlaceNames& place) {
  const auto refuse = [&](const Row& row) {
    const auto label = std::ranges::find_if(row.cells, is_summary_word);
    throw InputError(fmt::format(
        "The table has a summary of other rows at {}: {}. Remove that row.", place(row.line),
        label == row.cells.end() || !is_utf8(*label) ? "its numbers are the totals of their columns"
                                                     : "it says " + quote(*label)));
  };
  std::size_t labelled = 0;
  std::vector<const Row*> subtotals;
  for (std::size_t i = 0, group = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const std::size_t label = std::ranges::find_if(row.cells, is_summary_word) - row.cells.begin();
    if (label == row.cells.size() || occurrences(accepted, label, row.cells[label]) > 0) continue;
    if (i == 0 || i + most_summary_rows >= rows.size()) {
      const auto others = i == 0 ? rows.subspan(1) : rows.first(i);
      if (stands_out(row, label, others) || holds_sums(row, others, 1)) refuse(row);
    }
    ++labelled;
    if (holds_sums(row, rows.subspan(group, i - group), 2)) subtotals.push_back(&row);
    group = i + 1;
  }
  // Among small whole numbers, a real "average" is now and then a sum by chance.
  if (2 * subtotals.size() > labelled) refuse(*subtotals.front());
  if (rows.size() > 5 && holds_sums(rows.back(), rows.first(rows.size() - 1), 2))
    refuse(rows.back());
}

}  // namespace oddsmith::files
