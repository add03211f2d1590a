#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "oddsmith/document.hpp"
#include "oddsmith/results.hpp"

namespace oddsmith {

Labels labels_of(std::vector<std::string> texts);

/// Turns records into a table at full precision, one column at a time. A getter is a pointer to a
/// member or a function of the record.
template <class Record>
class Columns {
 public:
  Columns(std::string name, std::span<const Record> records)
      : records_(records), table_{.name = std::move(name)} {}

  /// The group of the columns that follow.
  Columns& group(std::string name) {
    group_ = std::move(name);
    return *this;
  }

  template <class Getter>
  Columns& number(std::string name, Getter get) {
    table_.columns.push_back({group_, std::move(name), gather<double>(get)});
    return *this;
  }

  template <class Getter>
  Columns& text(std::string name, Getter get) {
    table_.columns.push_back({group_, std::move(name), labels_of(gather<std::string>(get))});
    return *this;
  }

  template <class Getter>
  Columns& p_value(const std::string& name, Getter get) {
    number(name, [&](const Record& record) { return std::invoke(get, record).value(); });
    return number("log10_" + name,
                  [&](const Record& record) { return std::invoke(get, record).log10(); });
  }

  Columns& belonging_to(std::vector<std::size_t> parent_rows) {
    table_.parent_rows = std::move(parent_rows);
    table_.has_parent = true;
    return *this;
  }

  std::shared_ptr<const DataTable> finish() {
    return std::make_shared<const DataTable>(std::move(table_));
  }

 private:
  template <class Value, class Getter>
  std::vector<Value> gather(Getter get) const {
    std::vector<Value> values;
    values.reserve(records_.size());
    for (const Record& record : records_) values.push_back(Value(std::invoke(get, record)));
    return values;
  }

  std::span<const Record> records_;
  DataTable table_;
  std::string group_;
};

/// Builds a table for the page from formatted cells, one row at a time.
class Grid {
 public:
  struct Heading {
    std::string name;
    std::string group;
    bool align_left = false;
    bool align_points = false;
  };
  static Heading left(std::string name) { return {.name = std::move(name), .align_left = true}; }

  /// For numbers whose decimals differ from row to row.
  static Heading on_point(std::string name) {
    return {.name = std::move(name), .align_points = true};
  }

  explicit Grid(std::vector<Heading> headings)
      : headings_(std::move(headings)), cells_(headings_.size()) {}

  /// A short row ends in empty cells.
  void add(std::vector<std::string> row);
  /// Leaves out the columns that have nothing to show. Null if there are no rows.
  std::shared_ptr<const DataTable> finish();

 private:
  std::vector<Heading> headings_;
  std::vector<std::vector<std::string>> cells_;
};

/// Adds a fact, unless its text is empty.
void add_fact(Section& section, std::string label, std::string text);
/// Adds a section, unless it has nothing but a title and remarks.
void add_section(Document& document, Section section);
/// The texts that are not empty, with the separator between them.
std::string joined(const std::vector<std::string>& texts, std::string_view separator = ", ");

void add_entries(Document& document, const std::string& group, const ChiSquareTest& test);
/// "chi-square 41.46 on 5 df, p = 7.6e-08"
std::string test_text(const ChiSquareTest& test);

/// Starts a document with what it must say of its model: the title, the outcome and the rows.
Document model_document(std::string_view heading, const ModelFacts& model);

}  // namespace oddsmith
