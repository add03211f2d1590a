#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace oddsmith {

/// A column of text, as codes into labels, which may repeat. A negative code is a missing value.
struct Labels {
  std::vector<std::string> labels;
  std::vector<std::int32_t> codes;
};

struct DataColumn {
  /// Columns of one group stand together: an object in JSON, and under one heading on a page.
  std::string group;
  std::string name;
  /// NaN is a number that does not exist or is withheld.
  std::variant<std::vector<double>, std::vector<std::int64_t>, Labels> values;
  bool align_left = false;
  std::string alias;  ///< replaces the flat name

  std::size_t size() const;
  /// The name for CSV and data frames, such as `wald_p_value`.
  std::string flat_name() const;
};

struct DataTable {
  std::string name;
  std::vector<DataColumn> columns;
  /// For a table that gives details of the document's first one, as levels do of columns: the row
  /// there that each row here belongs to, in rising order.
  std::vector<std::size_t> parent_rows;
  bool has_parent = false;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
};

/// A single figure or fact of a result.
struct Entry {
  std::string group;
  std::string name;
  std::variant<std::monostate, bool, double, std::string, std::vector<std::string>> value;
};

/// A part of the page that people read. Any of its members may be empty.
struct Section {
  struct Fact {
    std::string label;
    std::string text;
  };

  std::string title;
  std::vector<Fact> facts;
  std::shared_ptr<const DataTable> table;
  std::vector<std::string> remarks;  ///< small print
};

/// A result, ready to be written. JSON and CSV hold the entries and tables, at full precision; the
/// other formats show the page. All text is raw, and is escaped only when it is rendered.
struct Document {
  std::vector<Entry> entries;
  std::vector<std::shared_ptr<const DataTable>> tables;
  /// Whether CSV lists every figure by name. Otherwise it holds the first table with its details.
  bool csv_lists_figures = false;

  std::string title;
  std::vector<Section> sections;

  std::vector<std::string> notes;

  /// The table of that name, for a data frame. Throws InputError if there is none.
  const DataTable& table(std::string_view name) const;
};

/// HTML is a fragment with its own scoped style. CSV is the only format that leaves out the notes.
enum class Format { text, json, csv, markdown, html };

struct Style {
  bool color = false;     ///< text only
  bool terminal = false;  ///< escapes control characters in CSV too
  std::size_t width = 100;
  /// On a page, longer tables show only their first rows. 0 shows all.
  std::size_t most_rows = 0;
};

std::string render(const Document& document, Format format = Format::text, const Style& style = {});

/// Renders a result that arrives in parts: documents that differ only in the rows of their one
/// table. The format must not be HTML.
class PartRenderer {
 public:
  explicit PartRenderer(Format format, const Style& style = {}) : format_(format), style_(style) {}

  std::string add(const Document& part);
  /// Call it after at least one part.
  std::string finish(const std::vector<std::string>& notes) const;

 private:
  Format format_;
  Style style_;
  bool started_ = false;
  std::size_t rows_ = 0;
  std::vector<std::size_t> widths_;
};

/// The text with escapes in place of whatever a terminal would act on or reorder: control
/// characters, line ends, bidirectional marks, and bytes that are not UTF-8.
std::string printable(std::string_view text);

}  // namespace oddsmith
