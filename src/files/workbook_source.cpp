#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>

#include "base/text.hpp"
#include "files/source.hpp"
#include "files/summary_rows.hpp"
#include "files/workbook.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith::files {
namespace {

/// The last rows wait, as they may prove to be totals or remarks.
constexpr std::size_t tail_rows = 100;

class WorkbookSource final : public Source {
 public:
  WorkbookSource(Input input, const ReadOptions& options)
      : book_(std::move(input), decimal_named(options.decimal) == ',' ? ',' : '.') {
    std::string choice;
    sheet_ = options.sheet.empty() ? first_table(choice) : named(options.sheet);
    place = {"row", " of sheet " + quote(sheet_.name)};
    auto rows = first_rows(sheet_, sample_rows);
    if (rows.empty()) {
      throw InputError(
          fmt::format("Sheet {} is empty: it has no header and no data rows.", quote(sheet_.name)));
    }
    layout = find_layout(std::move(rows), place, true);
    if (!choice.empty()) layout.doubts.insert(layout.doubts.begin(), choice);
    drop_footer(layout.sample, layout, place);
    refuse_totals(layout.sample, {}, place);
  }

  void read(const Reading& reading) override {
    const std::size_t capacity = chunk_rows(layout.names.size());
    std::optional<ChunkBuilder> builder(std::in_place, reading.plans, reading.missing, capacity);
    const auto add = [&](const Row& row) {
      builder->add_row(row.cells, row.line);
      if (builder->chunk().rows < capacity) return;
      reading.take(std::move(*builder).finish());
      builder.emplace(reading.plans, reading.missing, capacity);
    };
    std::deque<Row> waiting;
    std::size_t line = layout.last_header_line;
    const auto merged = book_.read(sheet_, [&](Row& row) {
      if (row.line <= layout.last_header_line) return true;
      if (row.line > line) builder->chunk().empty_rows += row.line - line - 1;
      line = row.line;
      row.cells.resize(std::max(row.cells.size(), layout.names.size()));
      if (!builder->skips(row, layout.header)) waiting.push_back(row);
      if (waiting.size() > tail_rows) {
        add(waiting.front());
        waiting.pop_front();
      }
      return true;
    });
    std::vector<Row> tail(waiting.begin(), waiting.end());
    builder->chunk().note = drop_footer(tail, layout, place);
    refuse_totals(tail, layout.sample, place);
    if (!tail.empty()) refuse_merged(merged, reading.plans, tail.back().line);
    for (const Row& row : tail) add(row);
    reading.take(std::move(*builder).finish());
  }

 private:
  /// Rows that share a merged cell would all seem to miss its value, but for the first.
  void refuse_merged(std::span<const MergedCells> merged, std::span<const ColumnPlan> plans,
                     std::size_t last_line) const {
    for (const auto& [first, last] : merged) {
      if (first.line <= layout.last_header_line || first.line >= std::min(last.line, last_line))
        continue;
      const auto plan = std::ranges::find(plans, first.column, &ColumnPlan::column);
      if (plan == plans.end()) continue;
      throw InputError(
          fmt::format("Column {} has a merged cell in {}. Unmerge it, and give each row its value.",
                      quote(plan->field.name), place.range(first.line, last.line)));
    }
  }

  /// All of one width.
  std::vector<Row> first_rows(const Sheet& sheet, std::size_t most) const {
    std::vector<Row> rows;
    std::size_t width = 0;
    book_.read(sheet, [&](const Row& row) {
      rows.push_back(row);
      width = std::max(width, row.cells.size());
      return rows.size() < most && rows.size() * width < 500'000;
    });
    for (Row& row : rows) row.cells.resize(width);
    return rows;
  }

  std::vector<std::string> sheet_names() const {
    std::vector<std::string> names;
    for (const Sheet& sheet : book_.sheets()) names.push_back(sheet.name);
    return names;
  }

  const Sheet& named(const std::string& option) const {
    const auto names = sheet_names();
    for (std::size_t i = 0; i < names.size() && !match_name(option, names); ++i) {
      if (option == std::to_string(i + 1)) return book_.sheets()[i];
    }
    return book_.sheets()[find_name(option, names, "sheet")];
  }

  /// The first visible sheet with more than a column of remarks, or else with anything.
  const Sheet& first_table(std::string& note) const {
    const Sheet* chosen = nullptr;
    std::vector<std::string> tables;
    for (const Sheet& sheet : book_.sheets()) {
      if (sheet.hidden) continue;
      const auto rows = first_rows(sheet, 30);
      const bool table =
          std::ranges::count_if(rows, [](const Row& row) { return row.filled() > 1; }) > 1;
      if ((table && tables.empty()) || (!chosen && !rows.empty())) chosen = &sheet;
      if (table) tables.push_back(sheet.name);
    }
    if (book_.sheets().empty()) throw InputError("The workbook has no sheets.");
    if (!chosen) return book_.sheets().front();
    if (tables.size() > 1 || chosen != book_.sheets().data()) {
      note = fmt::format("Read sheet {} of {}. Choose another with --sheet.", quote(chosen->name),
                         quoted_list(sheet_names()));
    }
    return *chosen;
  }

  Workbook book_;
  Sheet sheet_;
};

}  // namespace

std::unique_ptr<Source> open_workbook(Input input, const ReadOptions& options) {
  return std::make_unique<WorkbookSource>(std::move(input), options);
}

}  // namespace oddsmith::files
