#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/text.hpp"
#include "design/plan.hpp"
#include "oddsmith/prepared.hpp"

namespace oddsmith {
namespace {

class PreparedPlanner {
 public:
  PreparedPlanner(const PreparedModel& model, const Table& table, const ModelOptions& options)
      : model_(model), table_(table), trailing_(option_inputs(table, options)) {
    plan_.encoding.formula = model.formula;
    plan_.encoding.prepared = true;
    plan_.dropped = {.rows_dropped = model.rows_dropped, .missing = model.missing};
    add_outcome(options);
    if (model.offset) {
      trailing_.push_back(bind(Role::offset, *model.offset));
      plan_.encoding.offsets.push_back(trailing_.back().recipe);
    }
    if (!model.prior_weights) return;
    if (options.weights || options.sampling_weights) {
      throw InputError("Give --weights or --sampling-weights, not both.");
    }
    trailing_.push_back(bind(Role::weight, *model.prior_weights));
  }

  Plan finish() {
    for (const PreparedModel::Term& source : model_.terms) {
      Term term{.label = source.label};
      for (const PreparedModel::Part& part : source.parts) term.parts.push_back(add_part(part));
      plan_.encoding.terms.push_back(std::move(term));
    }
    plan_.term_bounds.push_back(model_.terms.size());
    plan_.references.resize(plan_.inputs.size());
    std::ranges::move(trailing_, std::back_inserter(plan_.inputs));
    return std::move(plan_);
  }

 private:
  const Field& field(const std::string& column) const {
    return table_.fields()[table_.find(column)];
  }

  Input bind(Role role, const std::string& column, Recipe recipe = {}) const {
    const Field& source = field(column);
    recipe.expression = {.kind = Expression::Kind::name, .text = source.name};
    recipe.sources = {{source.name, source.type}};
    recipe.label_case = LabelCase::keep;
    Input input{role, source.name, std::make_shared<const Recipe>(std::move(recipe)),
                column_program(table_, table_.find(column))};
    input.labels_are_levels = input.is_text();
    if (input.is_text() && !input.has_levels() && !input.recipe->has_transform()) {
      throw InputError(fmt::format("Column {} must hold numbers.", quote(column)));
    }
    return input;
  }

  void add_outcome(const ModelOptions& options) {
    const std::vector<std::string>& columns = model_.outcome_columns;
    Outcome& outcome = plan_.encoding.outcome;
    outcome.name = model_.outcome;
    outcome.grouped = columns.size() > 1;
    plan_.outcome.family = options.family.value_or(Family::binary);
    trailing_.push_back(bind(outcome.grouped ? Role::successes : Role::outcome, columns.at(0)));
    outcome.recipe = trailing_.back().recipe;
    if (outcome.grouped) {
      check_grouped(plan_.outcome);
      outcome.classes = {columns[1], columns[0]};
      trailing_.push_back(bind(Role::failures, columns[1]));
      outcome.failures = trailing_.back().recipe;
    } else if (const auto& labels = field(columns[0]).labels;
               labels.size() == 2 && plan_.outcome.family == Family::binary) {
      plan_.outcome.event = labels[1];
    }
  }

  /// A category with contrasts is two variables if some term needs all its levels: one of numbers,
  /// and one of codes.
  TermPart add_part(const PreparedModel::Part& part) {
    const PreparedModel::Variable& source = model_.variables.at(part.variable);
    const bool coded = field(source.columns.at(0)).type == ColumnType::category &&
                       (source.contrasts.empty() || part.all_levels);
    const auto [entry, added] = indices_.try_emplace({part.variable, coded}, plan_.inputs.size());
    if (added) add_variable(source, coded);
    return {entry->second, coded && part.all_levels};
  }

  void add_variable(const PreparedModel::Variable& source, bool coded) {
    Recipe recipe;
    for (const std::string& origin : source.origins) recipe.origins.push_back({origin});
    if (!coded && !source.contrasts.empty()) recipe.transform = Contrasts{source.contrasts};
    Input input = bind(coded ? Role::factor : Role::numbers, source.columns[0], std::move(recipe));
    Variable variable{.name = source.name, .recipe = input.recipe};
    std::vector<Input> further;
    for (const std::string& column : std::span(source.columns).subspan(1)) {
      further.push_back(bind(Role::numbers, column));
      variable.further_columns.push_back(further.back().recipe);
    }
    layout_.place(variable, coded);
    if (source.suffixes.size() == variable.suffixes.size()) variable.suffixes = source.suffixes;
    input.position = variable.position;
    for (std::size_t k = 0; k < further.size(); ++k) {
      further[k].position = variable.position + k + 1;
      trailing_.push_back(std::move(further[k]));
    }
    plan_.encoding.variables.push_back(std::move(variable));
    plan_.inputs.push_back(std::move(input));
  }

  const PreparedModel& model_;
  const Table& table_;
  Plan plan_;
  /// The inputs that follow the one for each variable.
  std::vector<Input> trailing_;
  std::map<std::pair<std::size_t, bool>, std::size_t> indices_;
  VariableLayout layout_;
};

}  // namespace

Plan make_plan(const PreparedModel& model, const Table& table, const ModelOptions& options) {
  return PreparedPlanner(model, table, options).finish();
}

}  // namespace oddsmith
