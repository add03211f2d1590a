#include "oddsmith/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>

#include "assess/number_summary.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

constexpr std::size_t first_rows = 6;
/// In standard errors. About one column in 5,000 needs a second pass with wider brackets.
constexpr double first_margin = 4;

bool is_selected(const Batch& batch, std::size_t row) {
  return batch.selected == nullptr || batch.selected[row] != 0;
}

/// A value as a number, whatever its column's type; a category gives its code.
double value_at(const Field& field, const Values& values, std::size_t row) {
  if (field.type != ColumnType::category) {
    double scratch = 0;
    return *read_numbers(values, row, 1, &scratch);
  }
  std::int32_t scratch = 0;
  const std::int32_t code = *read_codes(values, row, 1, &scratch);
  return code < 0 ? undefined : code;
}

std::string value_label(const Field& field, double value) {
  if (field.type == ColumnType::category) return field.labels[static_cast<std::size_t>(value)];
  if (field.type == ColumnType::boolean) return value == 0 ? "FALSE" : "TRUE";
  return number_label(value);
}

/// Hands over the selected rows of a column, a block at a time.
template <class Value, class Read, class Use>
void for_each_block(const Batch& batch, std::size_t column, Read read, const Use& use) {
  constexpr std::size_t block_rows = 2048;
  std::array<Value, block_rows> scratch;
  for (std::size_t first = 0; first < batch.rows; first += block_rows) {
    const std::size_t count = std::min(block_rows, batch.rows - first);
    const Value* values = read(batch.columns[column], first, count, scratch.data());
    if (batch.selected == nullptr) {
      use(std::span(values, count));
      continue;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      scratch[kept] = values[i];
      kept += batch.selected[first + i] != 0 ? 1 : 0;
    }
    use(std::span<const Value>(scratch.data(), kept));
  }
}

/// One column on its way to a description.
class ColumnWork {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): results must repeat
  ColumnWork(const Table& table, std::size_t column, bool as_factor)
      : field_(&table.fields()[column]),
        column_(column),
        stride_(std::max<std::size_t>(1, table.rows() / NumberSummary::sample_size(table.rows()))),
        most_values_(table.memory_limit == 0 ? SIZE_MAX : table.memory_limit / 256),
        code_counts_(field_->labels.size()) {
    const bool factor = as_factor && field_->type == ColumnType::number;
    result_ = {.name = field_->name,
               .type = factor ? ColumnType::category : field_->type,
               .dates = field_->dates};
  }

  bool is_number() const { return result_.type == ColumnType::number; }
  bool done() const { return done_; }
  ColumnDescription& result() { return result_; }

  /// The first pass: the first rows, and one number from a random place in each stride.
  void look(const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows && result_.first_values.size() < first_rows; ++row) {
      if (!is_selected(batch, row)) continue;
      const double value = value_at(*field_, batch.columns[column_], row);
      result_.first_values.emplace_back();
      if (!std::isnan(value)) result_.first_values.back() = value_label(*field_, value);
    }
    for (std::size_t first = 0; first < batch.rows && is_number(); first += stride_) {
      const std::size_t row = first + random_() % stride_;
      if (row >= batch.rows || !is_selected(batch, row)) continue;
      const double value = value_at(*field_, batch.columns[column_], row);
      if (!std::isnan(value)) sample_.push_back(value);
    }
  }

  void start(double margin) {
    if (is_number()) numbers_.emplace(sample_, margin);
  }

  void add(const Batch& batch) {
    if (field_->type == ColumnType::category) {
      for_each_block<std::int32_t>(batch, column_, read_codes, [&](auto codes) {
        for (const std::int32_t code : codes) {
          if (code >= 0) ++code_counts_[code];
        }
      });
    } else if (numbers_) {
      for_each_block<double>(batch, column_, read_numbers, [&](auto x) { numbers_->add(x); });
    } else {
      for_each_block<double>(batch, column_, read_numbers, [&](auto x) { count_values(x); });
    }
  }

  void finish(std::size_t rows) {
    if (numbers_) {
      result_.missing = rows - numbers_->count();
      done_ = numbers_->finish(result_);
      numbers_.reset();
    } else {
      finish_levels(rows);
      done_ = true;
    }
  }

 private:
  using Tally = std::pair<double, std::size_t>;

  void count_values(std::span<const double> numbers) {
    for (const double x : numbers) {
      if (!std::isnan(x)) ++value_counts_[x];
    }
    if (value_counts_.size() > most_values_) {
      throw InputError(fmt::format(
          "Column {} has too many different values to count within the memory limit. Leave it out "
          "of --factor.",
          quote(field_->name)));
    }
  }

  bool precedes(const Tally& a, const Tally& b) const {
    if (field_->type != ColumnType::category || field_->labels_in_order) return a.first < b.first;
    const auto& labels = field_->labels;
    return labels[static_cast<std::size_t>(a.first)] < labels[static_cast<std::size_t>(b.first)];
  }

  void finish_levels(std::size_t rows) {
    std::vector<Tally> tallies(value_counts_.begin(), value_counts_.end());
    for (std::size_t code = 0; code < code_counts_.size(); ++code) {
      if (code_counts_[code] > 0) tallies.emplace_back(code, code_counts_[code]);
    }
    result_.distinct = tallies.size();
    result_.missing = rows;
    for (const Tally& tally : tallies) result_.missing -= tally.second;
    if (constexpr auto most = ColumnDescription::most_levels; tallies.size() > most) {
      std::ranges::nth_element(tallies, tallies.begin() + most, [&](const auto& a, const auto& b) {
        return a.second != b.second ? a.second > b.second : precedes(a, b);
      });
      tallies.resize(most);
    }
    std::ranges::sort(tallies, [&](const Tally& a, const Tally& b) { return precedes(a, b); });
    for (const auto& [value, count] : tallies) {
      result_.levels.push_back({value_label(*field_, value), static_cast<double>(count)});
    }
  }

  const Field* field_;
  std::size_t column_;
  std::size_t stride_;
  std::size_t most_values_;
  ColumnDescription result_;
  bool done_ = false;
  std::minstd_rand random_;
  std::vector<double> sample_;
  std::optional<NumberSummary> numbers_;
  std::vector<std::size_t> code_counts_;
  std::unordered_map<double, std::size_t> value_counts_;
};

std::vector<ColumnWork> plan(const Table& table, const DescribeOptions& options) {
  std::vector<bool> as_factor(table.fields().size());
  for (const std::string& name : options.factor) as_factor[table.find(name)] = true;
  std::vector<ColumnWork> work;
  for (std::size_t j = 0; j < as_factor.size(); ++j) {
    const Field& field = table.fields()[j];
    if (field.type != ColumnType::unread && !field.verbatim)
      work.emplace_back(table, j, as_factor[j]);
  }
  return work;
}

/// How many columns can be worked on at once.
std::size_t columns_at_once(const Table& table) {
  if (table.memory_limit == 0) return table.fields().size();
  // A growing vector may hold twice what it needs.
  const double bytes = 2 * sizeof(double) * NumberSummary::numbers_held(table.rows(), first_margin);
  const double columns = static_cast<double>(table.memory_limit) / bytes;
  if (columns < 1) {
    throw InputError(fmt::format("Exact quartiles of {} need about {} MB. Raise --memory.",
                                 counted(table.rows(), "row"), std::ceil(bytes / 1e6)));
  }
  return std::max<std::size_t>(1, static_cast<std::size_t>(columns / 2));
}

/// Each column sees the batches in order, so the number of threads changes nothing. Returns the
/// number of rows that count.
std::size_t describe_columns(const Table& table, std::span<ColumnWork> work) {
  const auto each_open = [&](const auto& task) {
    parallel_for(work.size(), [&](std::size_t j) {
      if (!work[j].done()) task(work[j]);
    });
  };
  std::size_t rows = 0;
  for (std::size_t index = 0; index < table.batches(); ++index) {
    const auto batch = table.batch(index);
    const std::span selected(batch->selected, batch->selected ? batch->rows : 0);
    rows += batch->rows - std::ranges::count(selected, 0);
    each_open([&](ColumnWork& column) { column.look(*batch); });
  }
  for (double margin = first_margin; !std::ranges::all_of(work, &ColumnWork::done); margin *= 4) {
    each_open([&](ColumnWork& column) { column.start(margin); });
    for (std::size_t index = 0; index < table.batches(); ++index) {
      const auto batch = table.batch(index);
      each_open([&](ColumnWork& column) { column.add(*batch); });
    }
    each_open([&](ColumnWork& column) { column.finish(rows); });
  }
  return rows;
}

}  // namespace

Description describe(const Table& table, const DescribeOptions& options) {
  std::vector<ColumnWork> work = plan(table, options);
  const std::size_t at_once = columns_at_once(table);
  report_progress("Describing");
  Description description{.rows = table.rows(), .notes = table.notes};
  while (!work.empty()) {
    const std::span group = std::span(work).first(std::min(at_once, work.size()));
    description.rows = describe_columns(table, group);
    for (ColumnWork& column : group) description.columns.push_back(std::move(column.result()));
    work.erase(work.begin(), work.begin() + std::ssize(group));
  }
  for (const ColumnDescription& column : description.columns) {
    if (column.distinct <= column.levels.size()) continue;
    description.notes.push_back(
        fmt::format("Column {} has {} different values, so only the commonest are listed.",
                    quote(column.name), count_text(column.distinct)));
  }
  return description;
}

}  // namespace oddsmith
