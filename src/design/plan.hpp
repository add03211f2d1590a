#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "design/encoding.hpp"
#include "design/input.hpp"
#include "design/outcome.hpp"
#include "formula/expansion.hpp"

namespace oddsmith {

/// A formula and its options, bound to a table: all that is settled before the levels are.
struct Plan {
  /// It lacks the levels and the classes.
  Encoding encoding;
  std::vector<Input> inputs;
  /// By variable.
  std::vector<std::optional<std::string>> references;
  OutcomeChoices outcome;
  /// Where each formula's terms begin, and where the last one's end.
  std::vector<std::size_t> term_bounds{0};
  /// The rows that the caller left out for missing values.
  RowTally dropped;
};

Plan make_plan(std::string_view formula, const Table& table, const ModelOptions& options,
               const std::optional<std::string>& compared);
Plan make_plan(const PreparedModel& model, const Table& table, const ModelOptions& options);

/// Expands a formula, with the columns that the options name kept out of `.`.
Expansion expand_model(std::string_view formula, const std::vector<std::string>& names,
                       const ModelOptions& options);

/// The weights and clusters that the options name.
std::vector<Input> option_inputs(const Table& table, const ModelOptions& options);

}  // namespace oddsmith
