#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formula/program.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {
namespace {

using Selection = std::vector<std::uint8_t>;

std::shared_ptr<const Batch> filtered(const std::shared_ptr<const Batch>& batch,
                                      const Program& condition) {
  struct Filtered {
    Batch batch;
    Selection selected;
  };
  const auto result = std::make_shared<Filtered>(Filtered{*batch, Selection(batch->rows)});
  std::vector<double> scratch(condition.scratch_blocks * Rows::most);
  for (std::size_t first = 0; first < batch->rows; first += Rows::most) {
    const Rows rows{*batch, first, std::min(Rows::most, batch->rows - first)};
    const double* truth = condition.run(rows, scratch.data());
    for (std::size_t i = 0; i < rows.count; ++i) {
      const bool before = batch->selected == nullptr || batch->selected[first + i] != 0;
      result->selected[first + i] = before && truth[i] == 1 ? 1 : 0;
    }
  }
  result->batch.selected = result->selected.data();
  result->batch.owner = batch;
  return {result, &result->batch};
}

}  // namespace

Table Table::where(std::string_view condition, LabelCase label_case) const {
  const Expression expression = parse_expression(condition);
  const auto program =
      std::make_shared<const Program>(compile(expression, *this, {.label_case = label_case}));
  if (program->type != ColumnType::boolean) {
    expression.refuse("A condition must be true or false for each row, as age >= 18 is.");
  }
  Table result = *this;
  std::vector<std::size_t> kept(batches());
  parallel_for(batches(), [&](std::size_t index) {
    const auto source = batch(index);
    // A batch that nothing else holds was loaded for this call, and must not be kept.
    const bool resident = memory_limit == 0 && source.use_count() > 1;
    auto chosen = filtered(source, *program);
    kept[index] = std::count(chosen->selected, chosen->selected + chosen->rows, 1);
    if (resident) {
      result.loaders_[index] = [chosen] { return chosen; };
    } else {
      result.loaders_[index] = [load = loaders_[index], program] {
        return filtered(load(), *program);
      };
    }
  });
  const std::size_t total = std::reduce(kept.begin(), kept.end());
  if (total == 0) {
    throw InputError(fmt::format("No rows meet the condition {}.", quote(deparse(expression))));
  }
  result.notes.push_back(fmt::format("The condition {} keeps {} of {}.", quote(deparse(expression)),
                                     count_text(total), counted(rows(), "row")));
  return result;
}

ColumnNeeds condition_columns(std::string_view condition) {
  return {.any_type = names_in(parse_expression(condition))};
}

}  // namespace oddsmith
