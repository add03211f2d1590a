#include <fmt/core.h>

#include "present/builders.hpp"
#include "present/escape.hpp"
#include "present/formats.hpp"

namespace oddsmith {
namespace {

std::string markdown_headings(const DataTable& table) {
  std::string names = "|";
  std::string rules = "|";
  for (const DataColumn& column : table.columns) {
    names += fmt::format(" {} |", markdown_text(joined({column.group, column.name}, ": ")));
    rules += column.align_left ? ":---|" : "---:|";
  }
  return names + '\n' + rules + '\n';
}

}  // namespace

std::string markdown_page(const Document& document, const Style& style) {
  std::string text = fmt::format("## {}\n", markdown_text(document.title));
  for (const Section& section : document.sections) {
    if (!section.title.empty()) text += fmt::format("\n### {}\n", markdown_text(section.title));
    if (!section.facts.empty()) text += '\n';
    for (const auto& fact : section.facts) {
      text += fmt::format("- **{}:** {}\n", markdown_text(fact.label), markdown_text(fact.text));
    }
    if (section.table) {
      text += '\n' + markdown_headings(*section.table);
      text += markdown_rows(*section.table, shown_rows(*section.table, style));
    }
    for (const std::string& remark : page_remarks(section, style)) {
      text += fmt::format("\n{}\n", markdown_text(remark));
    }
  }
  return text;
}

std::string markdown_rows(const DataTable& table, std::size_t count) {
  return all_rows(count, [&](std::string& text, std::size_t row) {
    for (const DataColumn& column : table.columns) {
      text.append("| ").append(markdown_text(page_cell(column, row))) += ' ';
    }
    text += "|\n";
  });
}

std::string markdown_notes(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\n### Notes\n\n";
  for (const std::string& note : notes) text += fmt::format("- {}\n", markdown_text(note));
  return text;
}

}  // namespace oddsmith
