#include <fmt/core.h>

#include <algorithm>

#include "present/escape.hpp"
#include "present/formats.hpp"

namespace oddsmith {
namespace {

using Widths = std::vector<std::size_t>;

constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";
constexpr std::string_view bold_yellow = "1;33";

std::string colored(const std::string& text, std::string_view code, const Style& style) {
  return style.color && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : text;
}

/// Raw text in lines of the page's width. Those after the first hang under the end of the lead.
std::string paragraph(const std::string& lead, std::string_view text, const Style& style,
                      std::string_view code = {}) {
  const std::size_t indent = display_width(lead);
  std::string result;
  for (const std::string& line :
       wrap(printable(text), std::max(style.width, indent + 20) - indent)) {
    result += result.empty() ? lead : std::string(indent, ' ');
    result += (code.empty() ? line : colored(line, code, style)) + '\n';
  }
  return result;
}

void append_padded(std::string& line, std::string_view text, std::size_t width, bool left) {
  const std::size_t padding = width - std::min(width, display_width(text));
  if (left) {
    line.append(text).append(padding, ' ');
  } else {
    line.append(padding, ' ').append(text);
  }
}

void end_line(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

/// The spaces before a column. Marks, which have no heading, stay close to their figure.
std::size_t gap(const DataTable& table, std::size_t j) {
  if (j == 0) return 0;
  const DataColumn& column = table.columns[j];
  if (column.group != table.columns[j - 1].group) return 3;
  return column.name.empty() && !table.columns[j - 1].align_left ? 1 : 2;
}

std::size_t span_width(const DataTable& table, const Widths& widths, std::size_t first,
                       std::size_t end) {
  std::size_t width = 0;
  for (std::size_t j = first; j < end; ++j) width += gap(table, j) + widths[j];
  return width;
}

void widen_for_cells(const DataTable& table, std::size_t rows, Widths& widths) {
  widths.resize(table.columns.size());
  for (std::size_t j = 0; j < widths.size(); ++j) {
    const DataColumn& column = table.columns[j];
    // Room for "1.23e-05" spares formatting every number twice.
    const bool numbers = std::holds_alternative<std::vector<double>>(column.values);
    widths[j] = std::max({widths[j], display_width(printable(column.name)), numbers ? 8UL : 0UL});
    for (std::size_t row = 0; row < rows && !numbers; ++row) {
      widths[j] = std::max(widths[j], display_width(printable(page_cell(column, row))));
    }
  }
}

void widen_for_groups(const DataTable& table, Widths& widths) {
  for (std::size_t first = 0, end = 0; first < widths.size(); first = end) {
    end = group_end(table, first);
    const std::size_t needed = display_width(printable(table.columns[first].group));
    const std::size_t present = span_width(table, widths, first, end) - gap(table, first);
    if (needed > present) widths[first] += needed - present;
  }
}

/// The first column, and beside it those from `first` to `end`.
struct Strip {
  const DataTable& table;
  const Widths& widths;
  std::size_t first;
  std::size_t end;

  std::string group_line() const {
    std::string line(widths[0], ' ');
    for (std::size_t j = first, next = 0; j < end; j = next) {
      next = std::min(group_end(table, j), end);
      const std::size_t width = span_width(table, widths, j, next) - gap(table, j);
      const std::string name = shorten(table.columns[j].group, width);
      const std::size_t spare = width - std::min(width, display_width(name));
      // A rule on both sides shows how far the heading reaches.
      const bool ruled = !name.empty() && spare >= 4;
      const std::size_t before = ruled ? spare / 2 : spare;
      line.append(gap(table, j), ' ');
      line += ruled ? fmt::format("{:->{}}{}{:-<{}}", " ", before, name, " ", spare - before)
                    : std::string(before, ' ') + name;
    }
    return line;
  }

  /// `cell` gives a column's raw text. A first cell that is too long gets lines of its own.
  template <class Cell>
  void append_line(std::string& text, const Cell& cell, std::size_t page_width) const {
    std::string label = printable(cell(table.columns[0]));
    if (display_width(label) > widths[0]) {
      for (const std::string& line : wrap(label, page_width)) text += line + '\n';
      label.clear();
    }
    append_padded(text, label, widths[0], table.columns[0].align_left);
    for (std::size_t j = first; j < end; ++j) {
      text.append(gap(table, j), ' ');
      append_padded(text, printable(cell(table.columns[j])), widths[j],
                    table.columns[j].align_left);
    }
    end_line(text);
  }

  std::string headings(const Style& style) const {
    std::string groups = group_line();
    end_line(groups);
    std::string names;
    append_line(names, [](const DataColumn& column) { return column.name; }, style.width);
    return (groups == "\n" ? "" : groups) + (names == "\n" ? "" : names);
  }

  std::string rows(std::size_t count, std::size_t page_width) const {
    return all_rows(count, [&](std::string& text, std::size_t row) {
      append_line(text, [row](const DataColumn& c) { return page_cell(c, row); }, page_width);
    });
  }
};

/// A table that is too wide gives its longest labels lines of their own, and if that is not enough
/// continues below itself, as R does.
std::string fitted_table(const DataTable& table, Widths widths, const Style& style) {
  constexpr std::size_t narrowest_labels = 16;
  const std::size_t count = widths.size();
  const std::size_t figures = span_width(table, widths, 1, count);
  const bool one_strip = figures + std::min(widths[0], narrowest_labels) <= style.width;
  widths[0] = std::min(widths[0], one_strip ? style.width - figures : style.width / 3);
  std::string text;
  std::size_t first = 1;
  do {
    std::size_t end = std::min(first + 1, count);
    while (end < count && widths[0] + span_width(table, widths, first, end + 1) <= style.width) {
      ++end;
    }
    const Strip strip{table, widths, first, end};
    text += (first > 1 ? "\n" : "") + strip.headings(style);
    text += strip.rows(shown_rows(table, style), style.width);
    first = end;
  } while (first < count);
  return text;
}

std::string text_table(const DataTable& table, const Style& style, Widths* kept) {
  Widths widths;
  widen_for_cells(table, shown_rows(table, style), widths);
  widen_for_groups(table, widths);
  if (!kept) return fitted_table(table, std::move(widths), style);
  *kept = widths;
  const Strip strip{table, widths, 1, widths.size()};
  return strip.headings(style) + strip.rows(table.rows(), style.width);
}

std::string text_facts(const std::vector<Section::Fact>& facts, const Style& style) {
  std::size_t width = 0;
  for (const auto& fact : facts) width = std::max(width, display_width(printable(fact.label)));
  std::string text;
  for (const auto& fact : facts) {
    std::string lead;
    append_padded(lead, printable(fact.label), width + 2, true);
    text += paragraph(lead, fact.text, style);
  }
  return text;
}

}  // namespace

std::string text_page(const Document& document, const Style& style, Widths* widths) {
  std::string text = paragraph("", document.title, style, bold);
  for (const Section& section : document.sections) {
    text += '\n';
    if (!section.title.empty()) text += paragraph("", section.title, style, bold);
    text += text_facts(section.facts, style);
    if (section.table) text += text_table(*section.table, style, widths);
    for (const std::string& remark : page_remarks(section, style)) {
      text += paragraph("", remark, style, faint);
    }
  }
  return text;
}

std::string text_rows(const DataTable& table, Widths& widths) {
  widen_for_cells(table, table.rows(), widths);
  return Strip{table, widths, 1, widths.size()}.rows(table.rows(), SIZE_MAX);
}

std::string text_notes(const std::vector<std::string>& notes, const Style& style) {
  if (notes.empty()) return "";
  std::string text = "\n" + paragraph("", "Notes", style, bold_yellow);
  for (const std::string& note : notes) text += paragraph("- ", note, style);
  return text;
}

}  // namespace oddsmith
