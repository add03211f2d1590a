#include "files/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "files/cell.hpp"
#include "files/memory.hpp"
#include "oddsmith/error.hpp"
#include "table/dates.hpp"

namespace oddsmith::files {
namespace {

// Unpacked sizes. A sheet is streamed; the other parts are held.
constexpr std::size_t largest_sheet = 4096 * megabyte;
constexpr std::size_t largest_strings = 512 * megabyte;
constexpr std::size_t largest_other = 64 * megabyte;
constexpr std::size_t longest_cell = megabyte / 4;
constexpr std::size_t longest_sheet_row = 4 * megabyte;
constexpr std::size_t sheet_columns = 16384;
constexpr std::size_t most_merges = 1'000'000;

std::size_t index_in(std::string_view text, std::size_t otherwise = SIZE_MAX, int base = 10) {
  std::size_t index = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), index, base);
  return error == std::errc() && stop == text.end() ? index : otherwise;
}

/// Reads a reference such as "AB12".
CellPlace place_of(std::string_view reference) {
  std::size_t number = 0;
  for (; !reference.empty() && !is_digit(reference[0]); reference.remove_prefix(1)) {
    number = 26 * number + (reference[0] - 'A' + 1);
  }
  return {index_in(reference, 0), number - 1};
}

/// Calls a function for each element.
class Elements final : public XmlListener {
 public:
  explicit Elements(std::function<void(const XmlElement&)> visit) : visit_(std::move(visit)) {}
  void open(const XmlElement& element) override { visit_(element); }

 private:
  std::function<void(const XmlElement&)> visit_;
};

/// Gathers a value or a string's runs, without the phonetic guides of Japanese text.
class TextListener : public XmlListener {
 public:
  void open(const XmlElement& element) override {
    if (element.name == "rPh") phonetic_ = true;
    gathering_ = !phonetic_ && (element.name == "t" || element.name == "v");
  }
  void close(std::string_view name) override {
    if (name == "rPh") phonetic_ = false;
    gathering_ = false;
  }
  void text(std::string_view text) override {
    if (gathering_) gathered_ += text;
    if (gathered_.size() > longest_cell)
      throw InputError("A cell is longer than any spreadsheet allows.");
  }

 protected:
  /// The text so far. Control characters are stored as `_x000D_`.
  std::string take_text() {
    std::string text = std::exchange(gathered_, {});
    for (std::size_t at = 0; (at = text.find("_x00", at)) != std::string::npos; ++at) {
      if (at + 6 >= text.size() || text[at + 6] != '_') continue;
      const std::size_t code = index_in(std::string_view(text).substr(at + 4, 2), SIZE_MAX, 16);
      if (code < 0x80) text.replace(at, 7, 1, static_cast<char>(code));
    }
    return std::string(trim(text));
  }

 private:
  std::string gathered_;
  bool gathering_ = false;
  bool phonetic_ = false;
};

class SharedStrings final : public TextListener {
 public:
  void close(std::string_view name) override {
    TextListener::close(name);
    if (name == "si") strings.push_back(take_text());
  }

  std::vector<std::string> strings;
};

/// Whether a number format shows a date or a time, apart from its quoted and bracketed parts.
bool shows_date(std::string_view code) {
  const std::string lower = lower_ascii(code);
  for (std::size_t at = 0; at < lower.size(); ++at) {
    const char c = lower[at];
    if (c == '"' || c == '[') at = std::min(lower.find(c == '"' ? '"' : ']', at + 1), lower.size());
    if (c == '\\' || c == '_' || c == '*') ++at;
    if (c == '0' || c == '#' || c == '?') return false;
    if (lower.compare(std::min(at, lower.size()), 7, "general") == 0) return false;
    if (c == 'y' || c == 'm' || c == 'd' || c == 'h' || c == 's') return true;
  }
  return false;
}

bool is_built_in_date(std::size_t id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
         (id >= 50 && id <= 58);
}

class DateStyles final : public XmlListener {
 public:
  void open(const XmlElement& element) override {
    const std::size_t id = index_in(element.attribute("numFmtId"));
    if (element.name == "numFmt") custom_.emplace(id, shows_date(element.attribute("formatCode")));
    if (element.name == "cellXfs") in_cell_styles_ = true;
    if (element.name == "xf" && in_cell_styles_) {
      dates.push_back(custom_.contains(id) ? custom_[id] : is_built_in_date(id));
    }
  }
  void close(std::string_view name) override { done = name == "cellXfs"; }

  std::vector<bool> dates;

 private:
  std::map<std::size_t, bool> custom_;
  bool in_cell_styles_ = false;
};

struct Link {
  std::string kind;  ///< "worksheet", "styles" and so on
  std::string part;
};

/// The parts that `source` refers to, by their identifiers.
std::map<std::string, Link> links_of(const ZippedXml& archive,
                                     const std::filesystem::path& source) {
  std::map<std::string, Link> links;
  Elements listener([&](const XmlElement& element) {
    const std::string_view type = element.attribute("Type");
    const auto part = (source.parent_path() / element.attribute("Target")).lexically_normal();
    links[std::string(element.attribute("Id"))] = {std::string(type.substr(type.rfind('/') + 1)),
                                                   part.relative_path().string()};
  });
  const std::string list = (source.parent_path() / "_rels" / source.filename()).string() + ".rels";
  if (archive.has(list)) archive.read(list, largest_other, listener);
  return links;
}

std::string part_of_kind(const std::map<std::string, Link>& links, std::string_view kind) {
  for (const auto& [id, link] : links) {
    if (link.kind == kind) return link.part;
  }
  return {};
}

}  // namespace

class Workbook::SheetListener final : public TextListener {
 public:
  SheetListener(const Workbook& book, const RowVisitor& visit) : book_(book), visit_(visit) {}

  void open(const XmlElement& element) override {
    TextListener::open(element);
    if (element.name == "c") {
      reference_ = element.attribute("r");
      type_ = element.attribute("t");
      style_ = index_in(element.attribute("s"), 0);
      formula_ = false;
    } else if (element.name == "f") {
      formula_ = true;
    } else if (element.name == "mergeCell" && merged.size() < most_merges) {
      const std::string_view range = element.attribute("ref");
      const std::size_t colon = range.find(':');
      merged.push_back({place_of(range.substr(0, colon)), place_of(range.substr(colon + 1))});
    } else if (element.name == "row") {
      row_.line = index_in(element.attribute("r"), row_.line + 1);
      row_.cells.clear();
      next_column_ = 0;
      row_size_ = 0;
    }
  }

  void close(std::string_view name) override {
    TextListener::close(name);
    if (name == "c") {
      const std::size_t column = column_of_cell();
      std::string cell = spelled(take_text());
      row_size_ += cell.size();
      if (row_size_ > longest_sheet_row) book_.archive_.refuse("a row holds more than 4 MB");
      if (cell.empty()) return;
      row_.cells.resize(std::max(row_.cells.size(), column + 1));
      row_.cells[column] = std::move(cell);
    } else if (name == "row" && !row_.cells.empty()) {
      done = !visit_(row_);
    }
  }

  std::vector<MergedCells> merged;

 private:
  std::size_t column_of_cell() {
    const std::size_t column = reference_.empty() ? next_column_ : place_of(reference_).column;
    if (column >= sheet_columns) book_.archive_.refuse("a cell lies outside the sheet");
    next_column_ = column + 1;
    return column;
  }

  std::string spelled(std::string stored) const {
    if (stored.empty()) return formula_ && type_ != "str" ? std::string(uncalculated_formula) : "";
    if (type_ == "s") {
      const std::size_t index = index_in(stored);
      if (index >= book_.shared_strings_.size()) book_.archive_.refuse("a cell's text is lost");
      return book_.shared_strings_[index];
    }
    if (type_ == "b") return stored == "1" || stored == "true" ? "TRUE" : "FALSE";
    const auto number = type_.empty() || type_ == "n" ? parse_number(stored) : std::nullopt;
    if (!number) return stored;
    if (style_ < book_.date_styles_.size() && book_.date_styles_[style_]) return date(*number);
    // Seventeen stored digits are cut back to those that were typed.
    if (stored.size() > 15 || stored.find_first_of("eE") != std::string::npos ||
        stored.ends_with('0')) {
      stored = number_text(*number);
    }
    std::ranges::replace(stored, '.', book_.decimal_);
    return stored;
  }

  std::string date(double days) const {
    if (days >= 0 && days < 1) return time_label(std::llround(days * seconds_per_day * 1000), 1000);
    // The 1900 calendar has a 29 February 1900 that never was.
    const double days_to_1970 = book_.from_1904_ ? 24107 : 25569 - (days < 60 ? 1 : 0);
    return rounded_date_label((days - days_to_1970) * seconds_per_day);
  }

  const Workbook& book_;
  const RowVisitor& visit_;
  Row row_;
  std::size_t row_size_ = 0;
  std::size_t next_column_ = 0;
  std::string reference_;
  std::string type_;
  std::size_t style_ = 0;
  bool formula_ = false;
};

Workbook::Workbook(Input input, char decimal) : archive_(std::move(input)), decimal_(decimal) {
  const std::string main = part_of_kind(links_of(archive_, ""), "officeDocument");
  const auto links = links_of(archive_, main);
  if (!main.ends_with(".xml") || part_of_kind(links, "worksheet").empty()) {
    throw InputError(
        fmt::format("{} is a zip archive but not an .xlsx workbook. Unpack it, or save the table "
                    "as .xlsx or CSV.",
                    archive_.name()));
  }
  Elements contents([&](const XmlElement& element) {
    const std::string_view system = element.attribute("date1904");
    from_1904_ = from_1904_ || system == "1" || system == "true";
    const auto link = links.find(std::string(element.attribute("id")));
    if (element.name != "sheet" || link == links.end() || link->second.kind != "worksheet") return;
    sheets_.push_back({nfc(element.attribute("name")), link->second.part,
                       lower_ascii(element.attribute("state")).ends_with("hidden")});
  });
  archive_.read(main, largest_other, contents);

  if (const std::string part = part_of_kind(links, "sharedStrings"); archive_.has(part)) {
    SharedStrings listener;
    archive_.read(part, largest_strings, listener);
    shared_strings_ = std::move(listener.strings);
  }
  if (const std::string part = part_of_kind(links, "styles"); archive_.has(part)) {
    DateStyles listener;
    archive_.read(part, largest_other, listener);
    date_styles_ = std::move(listener.dates);
  }
}

std::vector<MergedCells> Workbook::read(const Sheet& sheet, const RowVisitor& visit) const {
  SheetListener listener(*this, visit);
  archive_.read(sheet.part, largest_sheet, listener);
  return std::move(listener.merged);
}

}  // namespace oddsmith::files
