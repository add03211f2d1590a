#include "oddsmith/document.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "present/formats.hpp"
#include "present/numbers.hpp"

namespace oddsmith {

std::size_t DataColumn::size() const {
  if (const auto* text = std::get_if<Labels>(&values)) return text->codes.size();
  if (const auto* numbers = std::get_if<std::vector<double>>(&values)) return numbers->size();
  return std::get<std::vector<std::int64_t>>(values).size();
}

std::string DataColumn::flat_name() const {
  if (!alias.empty()) return alias;
  return group.empty() ? name : group + "_" + name;
}

const DataTable& Document::table(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const auto& candidate : tables) names.push_back(candidate->name);
  return *tables[find_name(name, names, "table")];
}

std::string page_cell(const DataColumn& column, std::size_t row) {
  if (const auto* text = std::get_if<Labels>(&column.values)) {
    return text->codes[row] < 0 ? "" : text->labels[text->codes[row]];
  }
  if (const auto* numbers = std::get_if<std::vector<double>>(&column.values)) {
    return probability_text((*numbers)[row]);
  }
  return std::to_string(std::get<std::vector<std::int64_t>>(column.values)[row]);
}

std::size_t shown_rows(const DataTable& table, const Style& style) {
  return style.most_rows == 0 ? table.rows() : std::min(table.rows(), style.most_rows);
}

std::vector<std::string> page_remarks(const Section& section, const Style& style) {
  std::vector<std::string> remarks = section.remarks;
  if (!section.table) return remarks;
  const std::size_t hidden = section.table->rows() - shown_rows(*section.table, style);
  if (hidden > 0) remarks.insert(remarks.begin(), "... and " + counted(hidden, "more row"));
  return remarks;
}

std::size_t group_end(const DataTable& table, std::size_t first) {
  std::size_t end = first + 1;
  while (end < table.columns.size() && table.columns[end].group == table.columns[first].group) {
    ++end;
  }
  return end;
}

void append_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  // A count such as 100000 must not become 1e+05.
  const bool whole = std::abs(value) < 1e15 && value == std::trunc(value);
  text.append(first, whole ? std::to_chars(first, last, static_cast<std::int64_t>(value)).ptr
                           : std::to_chars(first, last, value).ptr);
}

std::string all_rows(std::size_t count,
                     const std::function<void(std::string& text, std::size_t row)>& append) {
  constexpr std::size_t piece_rows = 4096;
  std::vector<std::string> pieces((count + piece_rows - 1) / piece_rows);
  parallel_for(pieces.size(), [&](std::size_t index) {
    std::string text;
    const std::size_t end = std::min(count, (index + 1) * piece_rows);
    for (std::size_t row = index * piece_rows; row < end; ++row) append(text, row);
    pieces[index] = std::move(text);
  });
  std::size_t size = 0;
  for (const std::string& piece : pieces) size += piece.size();
  std::string text;
  text.reserve(size);
  for (const std::string& piece : pieces) text += piece;
  return text;
}

std::string render(const Document& document, Format format, const Style& style) {
  switch (format) {
    case Format::json:
      return json_start(document) + json_end(!document.tables.empty(), document.notes);
    case Format::csv:
      return csv_document(document, style, true);
    case Format::markdown:
      return markdown_page(document, style) + markdown_notes(document.notes);
    case Format::html:
      return html_page(document, style);
    case Format::text:
      break;
  }
  return text_page(document, style) + text_notes(document.notes, style);
}

std::string PartRenderer::add(const Document& part) {
  const DataTable& table = *part.tables.at(0);
  const bool first = !std::exchange(started_, true);
  const bool after_rows = std::exchange(rows_, rows_ + table.rows()) > 0;
  switch (format_) {
    case Format::json:
      return first ? json_start(part) : json_rows(table, after_rows);
    case Format::csv:
      return csv_document(part, style_, first);
    case Format::markdown:
      return first ? markdown_page(part, style_) : markdown_rows(table, table.rows());
    case Format::html:
      throw InputError("HTML cannot be written in parts.");
    case Format::text:
      break;
  }
  return first ? text_page(part, style_, &widths_) : text_rows(table, widths_);
}

std::string PartRenderer::finish(const std::vector<std::string>& notes) const {
  if (format_ == Format::json) return json_end(true, notes);
  if (format_ == Format::markdown) return markdown_notes(notes);
  return format_ == Format::text ? text_notes(notes, style_) : "";
}

}  // namespace oddsmith
