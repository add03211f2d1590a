#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "present/builders.hpp"
#include "present/escape.hpp"
#include "present/formats.hpp"

// Written directly, a row to a line, because predictions can have more rows than a tree would hold.

namespace oddsmith {
namespace {

void append_json_number(std::string& text, double value) {
  if (std::isfinite(value)) {
    append_number(text, value);
  } else if (std::isnan(value)) {
    text += "null";
  } else {
    text += value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  }
}

std::string key(std::string_view name) { return json_string(name) + ": "; }

std::vector<std::string> json_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> result(texts.size());
  std::ranges::transform(texts, result.begin(), json_string);
  return result;
}

struct EntryValue {
  std::string operator()(std::monostate /*none*/) const { return "null"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(const std::string& value) const { return json_string(value); }
  std::string operator()(const std::vector<std::string>& values) const {
    return "[" + joined(json_strings(values)) + "]";
  }
  std::string operator()(double value) const {
    std::string text;
    append_json_number(text, value);
    return text;
  }
};

std::string json_entries(const std::vector<Entry>& entries) {
  std::string text;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const bool grouped = !entry.group.empty();
    const bool opens = grouped && (i == 0 || entries[i - 1].group != entry.group);
    const bool closes = grouped && (i + 1 == entries.size() || entries[i + 1].group != entry.group);
    if (opens) text += "  " + key(entry.group) + "{\n";
    text += (grouped ? "    " : "  ") + key(entry.name) + std::visit(EntryValue{}, entry.value);
    text += closes ? "\n  },\n" : ",\n";
  }
  return text;
}

/// Writes a table's rows as objects, with its names and labels escaped only once.
class RowWriter {
 public:
  explicit RowWriter(const DataTable& table) : table_(&table) {
    for (const DataColumn& column : table.columns) {
      const auto* text = std::get_if<Labels>(&column.values);
      keys_.push_back(key(column.name));
      group_keys_.push_back(key(column.group));
      labels_.push_back(text ? json_strings(text->labels) : std::vector<std::string>());
    }
  }

  /// The members, without braces. A group with no values is null as a whole.
  void append(std::string& text, std::size_t row) const {
    for (std::size_t first = 0, end = 0; first < keys_.size(); first = end) {
      end = group_end(*table_, first);
      if (first > 0) text += ", ";
      if (table_->columns[first].group.empty()) {
        append_members(text, row, first, end);
        continue;
      }
      text += group_keys_[first];
      const std::size_t start = text.size();
      text += '{';
      if (append_members(text, row, first, end)) {
        text += '}';
      } else {
        text.erase(start) += "null";
      }
    }
  }

 private:
  /// Returns whether any has a value.
  bool append_members(std::string& text, std::size_t row, std::size_t first,
                      std::size_t end) const {
    bool any = false;
    for (std::size_t j = first; j < end; ++j) {
      if (j > first) text += ", ";
      text += keys_[j];
      const auto& values = table_->columns[j].values;
      if (const auto* numbers = std::get_if<std::vector<double>>(&values)) {
        append_json_number(text, (*numbers)[row]);
      } else if (const auto* labels = std::get_if<Labels>(&values)) {
        text += labels->codes[row] < 0 ? std::string_view("null") : labels_[j][labels->codes[row]];
      } else {
        text += std::to_string(std::get<std::vector<std::int64_t>>(values)[row]);
      }
      any = any || !text.ends_with("null");
    }
    return any;
  }

  const DataTable* table_;
  std::vector<std::string> keys_;
  std::vector<std::string> group_keys_;
  std::vector<std::vector<std::string>> labels_;
};

std::string rows_with_details(const DataTable& table, const DataTable* details, bool after_rows) {
  const RowWriter writer(table);
  const RowWriter detail_writer(details ? *details : table);
  return all_rows(table.rows(), [&](std::string& text, std::size_t row) {
    text += row > 0 || after_rows ? ",\n    {" : "\n    {";
    writer.append(text, row);
    if (details) {
      const auto own = std::ranges::equal_range(details->parent_rows, row);
      for (auto detail = own.begin(); detail != own.end(); ++detail) {
        text += detail == own.begin() ? ", " + key(details->name) + "[\n      {" : ",\n      {";
        detail_writer.append(text, detail - details->parent_rows.begin());
        text += detail + 1 == own.end() ? "}\n    ]" : "}";
      }
    }
    text += '}';
  });
}

}  // namespace

std::string json_start(const Document& document) {
  std::string text = "{\n" + json_entries(document.entries);
  const auto& tables = document.tables;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (tables[i]->has_parent) continue;
    const bool has_details = i + 1 < tables.size() && tables[i + 1]->has_parent;
    text += fmt::format("{}  {}[", i > 0 ? "\n  ],\n" : "", key(tables[i]->name));
    text += rows_with_details(*tables[i], has_details ? tables[i + 1].get() : nullptr, false);
  }
  return text;
}

std::string json_rows(const DataTable& table, bool after_rows) {
  return rows_with_details(table, nullptr, after_rows);
}

std::string json_end(bool in_table, const std::vector<std::string>& notes) {
  const std::string list =
      notes.empty() ? "" : "\n    " + joined(json_strings(notes), ",\n    ") + "\n  ";
  return fmt::format("{}  \"notes\": [{}]\n}}\n", in_table ? "\n  ],\n" : "", list);
}

}  // namespace oddsmith
