#include "base/spreadsheet.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace oddsmith {
namespace {

bool reads_as_formula(std::string_view text) {
  if (text.empty() || (text.front() >= '0' && text.front() <= '9')) return false;
  if (text.front() == '\t' || text.front() == '\r') return true;
  text = trim(text);
  // East Asian editions of Excel accept the full-width signs too.
  for (const std::string_view sign : {"=", "+", "-", "@", "＝", "＋", "－", "＠"}) {
    if (text.starts_with(sign)) return text != sign && !parse_number(text);
  }
  return false;
}

/// Semicolons and tabs count, because some spreadsheets split on them whatever the file is called.
bool needs_quotes(std::string_view text) {
  return std::ranges::any_of(text, [](char c) {
    return c == ',' || c == '"' || c == ';' || c == '\t' || c == '\n' || c == '\r';
  });
}

}  // namespace

void append_csv_cell(std::string& line, std::string_view text) {
  const bool quoted = needs_quotes(text);
  if (quoted) line += '"';
  if (reads_as_formula(text)) line += '\'';
  if (!quoted) {
    line += text;
    return;
  }
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

std::string csv_cell(std::string_view text) {
  std::string cell;
  append_csv_cell(cell, text);
  return cell;
}

}  // namespace oddsmith
