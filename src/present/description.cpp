#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "oddsmith/present.hpp"
#include "present/builders.hpp"
#include "present/escape.hpp"
#include "present/numbers.hpp"

namespace oddsmith {
namespace {

constexpr std::size_t widest_value = 36;

struct Level : Count {
  double share = 0;
};

bool is_number(const ColumnDescription& column) { return column.type == ColumnType::number; }

const char* type_name(const ColumnDescription& column) {
  if (is_number(column)) return "number";
  if (column.type == ColumnType::boolean) return "boolean";
  return column.dates ? "date" : "category";
}

std::vector<Level> levels_of(const ColumnDescription& column, std::size_t rows) {
  std::vector<Level> levels;
  levels.reserve(column.levels.size());
  for (const Count& level : column.levels) {
    levels.push_back({level, level.count / static_cast<double>(rows - column.missing)});
  }
  return levels;
}

std::shared_ptr<const DataTable> column_table(const Description& description) {
  const auto quartile = [](double Quartiles::* member) {
    return [=](const ColumnDescription& column) { return column.quartiles.*member; };
  };
  return Columns<ColumnDescription>("columns", description.columns)
      .text("name", &ColumnDescription::name)
      .text("type", type_name)
      .number("missing", &ColumnDescription::missing)
      .number("min", quartile(&Quartiles::min))
      .number("q1", quartile(&Quartiles::q1))
      .number("median", quartile(&Quartiles::median))
      .number("mean", &ColumnDescription::mean)
      .number("q3", quartile(&Quartiles::q3))
      .number("max", quartile(&Quartiles::max))
      .number("sd", &ColumnDescription::sd)
      .number("distinct",
              [](const ColumnDescription& column) {
                return is_number(column) ? undefined : static_cast<double>(column.distinct);
              })
      .finish();
}

std::shared_ptr<const DataTable> level_table(const Description& description) {
  std::vector<Level> levels;
  std::vector<std::size_t> parents;
  for (std::size_t j = 0; j < description.columns.size(); ++j) {
    const auto own = levels_of(description.columns[j], description.rows);
    levels.insert(levels.end(), own.begin(), own.end());
    parents.resize(levels.size(), j);
  }
  return Columns<Level>("levels", levels)
      .text("name", &Level::name)
      .number("count", &Level::count)
      .number("share", &Level::share)
      .belonging_to(std::move(parents))
      .finish();
}

/// A line for each column, so that a wide table reads as well as a narrow one.
Section overview_section(const Description& description) {
  constexpr std::size_t values_width = 50;
  Grid grid({Grid::left("Column"), Grid::left("Type"), {"Missing"}, Grid::left("First rows")});
  for (const ColumnDescription& column : description.columns) {
    std::string values;
    for (const auto& value : column.first_values) {
      const std::string longer = joined({values, shorten(value.value_or("NA"), widest_value)});
      if (display_width(longer) > values_width) break;
      values = longer;
    }
    grid.add({column.name, type_name(column), count_text(column.missing), values});
  }
  return {.table = grid.finish()};
}

Section number_section(const Description& description) {
  Grid grid({Grid::left(""), {"Min"}, {"Q1"}, {"Median"}, {"Mean"}, {"Q3"}, {"Max"}, {"SD"}});
  for (const ColumnDescription& column : description.columns) {
    if (!is_number(column)) continue;
    const Quartiles& q = column.quartiles;
    // A narrow range far from zero needs more digits, or all its figures would look alike.
    const double offset = std::abs(q.median) / (q.max - q.min);
    const int digits = std::isfinite(offset) && offset > 10
                           ? std::min(4 + static_cast<int>(std::log10(offset)), 15)
                           : 4;
    std::vector<std::string> row{column.name};
    for (const double value : {q.min, q.q1, q.median, column.mean, q.q3, q.max}) {
      row.push_back(significant_text(value, digits));
    }
    row.push_back(significant_text(column.sd, 4));
    grid.add(std::move(row));
  }
  return {.title = "Numbers", .table = grid.finish()};
}

Section level_section(const Description& description) {
  constexpr std::size_t most_listed = 12;
  constexpr std::size_t commonest = 5;
  Grid grid({Grid::left(""), Grid::left("Level"), {"Count"}, {"Share"}});
  for (const ColumnDescription& column : description.columns) {
    std::vector<Level> levels = levels_of(column, description.rows);
    if (levels.size() > most_listed) {
      std::ranges::sort(levels, [](const Level& a, const Level& b) {
        return a.count != b.count ? a.count > b.count : a.name < b.name;
      });
      levels.resize(commonest);
      Level rest{{fmt::format("({})", counted(column.distinct - commonest, "other")),
                  static_cast<double>(description.rows - column.missing)},
                 1};
      for (const Level& level : levels) {
        rest.count -= level.count;
        rest.share -= level.share;
      }
      levels.push_back(rest);
    }
    for (const Level& level : levels) {
      grid.add({&level == levels.data() ? column.name : "", shorten(level.name, widest_value),
                count_text(level.count),
                level.share < 0.0005 ? "<0.1%" : fixed_text(100 * level.share, 1) + "%"});
    }
  }
  return {.title = "Categories", .table = grid.finish()};
}

}  // namespace

Document present(const Description& description) {
  Document document{.entries = {{"", "rows", static_cast<double>(description.rows)}},
                    .tables = {column_table(description), level_table(description)},
                    .title = fmt::format("{}, {}", counted(description.rows, "row"),
                                         counted(description.columns.size(), "column")),
                    .notes = description.notes};
  add_section(document, overview_section(description));
  add_section(document, number_section(description));
  add_section(document, level_section(description));
  return document;
}

}  // namespace oddsmith
