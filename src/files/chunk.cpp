#include "files/chunk.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "files/memory.hpp"
#include "files/short_number.hpp"

namespace oddsmith::files {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Whether a short number is like "1.234", whose mark could stand between thousands.
bool is_doubtful(std::string_view cell, int decimals) {
  if (cell[0] == '-') cell.remove_prefix(1);
  return decimals == 3 && cell.size() > 4 && cell.size() < 8 && cell[0] != '0';
}

std::optional<double> read_ungrouped(std::string_view cell, char decimal) {
  if (decimal == '.') return parse_number(cell);
  if (cell.find('.') != std::string_view::npos || cell.ends_with(',')) return std::nullopt;
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

}  // namespace

std::size_t chunk_rows(std::size_t columns) {
  return std::clamp<std::size_t>(2 * megabyte / std::max<std::size_t>(columns, 1), 64, 65536) / 64 *
         64;
}

std::size_t ColumnBuilder::bytes(const ColumnPlan& plan, std::size_t capacity) {
  const std::size_t size = capacity * (plan.is_category() ? sizeof(std::int32_t) : sizeof(double));
  // An odd number of cache lines keeps the columns of a row out of each other's cache sets.
  return (((size + 63) / 64) | 1U) * 64;
}

ColumnBuilder::ColumnBuilder(const ColumnPlan& plan, const MissingValues& missing,
                             std::shared_ptr<char> memory)
    : plan_(plan), missing_(missing), memory_(std::move(memory)) {
  column_.values.data = memory_.get();
  column_.owner = memory_;
  if (plan.is_category()) {
    column_.values.storage = Storage::int32;
    column_.codes = reinterpret_cast<std::int32_t*>(memory_.get());
  }
}

void ColumnBuilder::add(std::span<const std::string_view> cells) {
  if (!plan_.is_category()) {
    add_numbers(cells);
  } else if (plan_.repeat_labels) {
    for (const std::string_view cell : cells) {
      column_.codes[rows_++] = static_cast<std::int32_t>(column_.labels.size());
      column_.labels.emplace_back(cell);
    }
  } else {
    for (const std::string_view cell : cells) column_.codes[rows_++] = index_.code(cell);
  }
}

void ColumnBuilder::add(double number) {
  if (plan_.is_category()) {
    add(std::isnan(number) ? std::string() : number_text(number));
  } else {
    reinterpret_cast<double*>(memory_.get())[rows_++] =
        missing_.contains(number) ? not_a_number : number;
  }
}

/// Once a cell has proved the planned mark, plain numbers have nothing more to tell the tally.
bool ColumnBuilder::is_settled() const {
  return static_cast<bool>(plan_.decimal == '.' ? column_.tally.point : column_.tally.comma);
}

void ColumnBuilder::add_numbers(std::span<const std::string_view> cells) {
  Tally& tally = column_.tally;
  const char decimal = plan_.decimal;
  const Example& doubtful = decimal == '.' ? tally.doubtful_point : tally.doubtful_comma;
  double* values = reinterpret_cast<double*>(memory_.get()) + rows_;
  bool settled = is_settled();
  std::size_t plain = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto [value, decimals] = read_short_number(cells[i], decimal);
    if (decimals >= 0 &&
        (settled || decimals == 0 || (doubtful && is_doubtful(cells[i], decimals))) &&
        !missing_.contains(value)) {
      values[i] = value;
      ++plain;
    } else {
      values[i] = read_slowly(cells[i], rows_ + i);
      settled = is_settled();
    }
  }
  tally.numbers += plain;
  rows_ += cells.size();
}

double ColumnBuilder::read_slowly(std::string_view cell, std::size_t row) {
  cell = trim(cell);
  if (is_settled() || (cell.size() <= 15 && std::ranges::all_of(cell, is_digit))) {
    if (const auto value = read_ungrouped(cell, plan_.decimal);
        value && !missing_.contains(*value)) {
      ++column_.tally.numbers;
      return *value;
    }
  }
  if (missing_.contains(cell)) return not_a_number;
  const double value = column_.tally.add_cell(cell, plan_.decimal, row);
  return missing_.contains(value) && !read_truth(cell) ? not_a_number : value;
}

ChunkColumn ColumnBuilder::finish() && {
  if (!plan_.repeat_labels) column_.labels = std::move(index_).release();
  return std::move(column_);
}

ChunkBuilder::ChunkBuilder(std::span<const ColumnPlan> plans, const MissingValues& missing,
                           std::size_t capacity)
    : plans_(plans) {
  std::vector<std::size_t> sizes;
  for (const ColumnPlan& plan : plans) sizes.push_back(ColumnBuilder::bytes(plan, capacity));
  for (auto& memory : allocate_parts(sizes)) {
    columns_.emplace_back(plans[columns_.size()], missing, std::move(memory));
  }
}

void ChunkBuilder::count_rows(std::size_t rows, std::size_t line) {
  auto& marks = chunk_.lines;
  if (line > 0 && (marks.empty() || marks.back().line + chunk_.rows - marks.back().row != line)) {
    marks.push_back({chunk_.rows, line});
  }
  chunk_.rows += rows;
}

bool ChunkBuilder::skips(const Row& row, const Row& header) {
  const bool empty = std::ranges::all_of(row.cells, &std::string::empty);
  const bool repeated = row.cells == header.cells && header.filled() > 1;
  chunk_.empty_rows += empty ? 1 : 0;
  chunk_.repeated_headers += repeated ? 1 : 0;
  return empty || repeated;
}

void ChunkBuilder::add_row(std::span<const std::string> cells, std::size_t line) {
  for (std::size_t i = 0; i < plans_.size(); ++i) {
    const std::size_t column = plans_[i].column;
    columns_[i].add(column < cells.size() ? std::string_view(cells[column]) : std::string_view());
  }
  count_rows(1, line);
}

Chunk ChunkBuilder::finish() && {
  for (ColumnBuilder& builder : columns_) chunk_.columns.push_back(std::move(builder).finish());
  return std::move(chunk_);
}

}  // namespace oddsmith::files
