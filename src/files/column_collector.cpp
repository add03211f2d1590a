#include "files/column_collector.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace oddsmith::files {
namespace {

/// What a label takes in the index and in the lists beside it, with room for them to grow.
constexpr std::size_t bytes_per_label = 160;

void require_utf8(const ChunkColumn& column, std::size_t first_row, std::size_t rows,
                  const Locator& place) {
  const auto invalid = std::ranges::find_if_not(column.labels, is_utf8);
  if (invalid == column.labels.end()) return;
  const auto* use = std::find(column.codes, column.codes + rows, invalid - column.labels.begin());
  refuse_encoding(place(first_row + (use - column.codes) % rows));
}

}  // namespace

ColumnCollector::ColumnCollector(const ColumnPlan& plan, const MissingValues& missing)
    : plan_(plan), missing_(missing) {
  for (const std::string& label : plan.field.labels) code(label);
}

std::int32_t ColumnCollector::code(std::string_view spelling) {
  spelling = trim(spelling);
  if (missing_.contains(spelling)) return -1;
  const std::int32_t result = index_.code(nfc(spelling));
  if (uses_.size() < index_.labels().size()) {
    uses_.emplace_back();
    label_bytes_ += bytes_per_label + spelling.size();
  }
  return result;
}

void ColumnCollector::add(ChunkColumn& column, std::size_t first_row, std::size_t rows,
                          const Locator& place) {
  if (!plan_.is_category()) {
    tally_.merge(column.tally, first_row);
    return;
  }
  require_utf8(column, first_row, rows, place);
  std::vector<std::int32_t> renumbered;
  for (const std::string& label : std::exchange(column.labels, {})) {
    renumbered.push_back(code(label));
  }
  renumber(column.codes, rows, renumbered);
  if (plan_.origin == Origin::typed) return;
  for (std::size_t row = 0; row < rows; ++row) {
    if (column.codes[row] < 0) continue;
    Use& use = uses_[column.codes[row]];
    if (use.count++ == 0) use.first_row = first_row + row;
  }
}

Tally ColumnCollector::tally() const {
  Tally tally = tally_;
  for (std::size_t i = 0; i < uses_.size() && plan_.need != Need::verbatim; ++i) {
    const auto [count, first_row] = uses_[i];
    if (count > 0) tally.add_label(index_.labels()[i], plan_.decimal, first_row, count);
  }
  return tally;
}

void trim_labels(ChunkColumn& column, std::size_t first_row, std::size_t rows,
                 const Locator& place) {
  require_utf8(column, first_row, rows, place);
  for (std::string& label : column.labels) {
    if (const std::string_view inner = trim(label); inner.size() < label.size()) {
      label = std::string(inner);
    }
  }
  for (std::int32_t& code : std::span(column.codes, rows)) {
    if (code >= 0 && column.labels[code].empty()) code = -1;
  }
}

}  // namespace oddsmith::files
