#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/document.hpp"

// One renderer per format. Those that can stream are split where further rows would go.

namespace oddsmith {

/// All up to the end of the last table's rows; further rows; the rest.
std::string json_start(const Document& document);
std::string json_rows(const DataTable& table, bool after_rows);
std::string json_end(bool in_table, const std::vector<std::string>& notes);

std::string csv_document(const Document& document, const Style& style, bool with_header);

/// `widths` are those of the last table's columns. Further rows keep them, or widen them.
std::string text_page(const Document& document, const Style& style,
                      std::vector<std::size_t>* widths = nullptr);
std::string text_rows(const DataTable& table, std::vector<std::size_t>& widths);
std::string text_notes(const std::vector<std::string>& notes, const Style& style);

std::string markdown_page(const Document& document, const Style& style);
std::string markdown_rows(const DataTable& table, std::size_t count);
std::string markdown_notes(const std::vector<std::string>& notes);

std::string html_page(const Document& document, const Style& style);

/// A cell as a page shows it, not yet escaped.
std::string page_cell(const DataColumn& column, std::size_t row);
/// How many of a table's rows a page shows.
std::size_t shown_rows(const DataTable& table, const Style& style);
/// A section's small print, led by the number of rows that are not shown, if any.
std::vector<std::string> page_remarks(const Section& section, const Style& style);
/// One past the last column of the group that `first` begins.
std::size_t group_end(const DataTable& table, std::size_t first);

/// The shortest digits that read back as the same finite number.
void append_number(std::string& text, double value);
/// What `append` adds for rows 0 to `count` - 1, in order. Long tables use every thread.
std::string all_rows(std::size_t count,
                     const std::function<void(std::string& text, std::size_t row)>& append);

}  // namespace oddsmith
