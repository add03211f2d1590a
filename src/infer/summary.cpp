#include "infer/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/distributions.hpp"
#include "base/text.hpp"
#include "design/pass.hpp"
#include "infer/nested_models.hpp"
#include "infer/notes.hpp"
#include "infer/profile.hpp"
#include "infer/spread.hpp"
#include "infer/term_names.hpp"

namespace oddsmith {
namespace {

/// The processor cycles that a summary may spend, unasked, on the bounds of infinite estimates and
/// on checking suspect Wald tests.
constexpr double infinite_bounds_budget = 1e11;
constexpr double wald_check_budget = 1e9;

std::size_t affordable(const FitState& fit, double budget, double sweeps_each) {
  const Costs costs(fit.design());
  const double sweep =
      fit.design().frame().table().rows() * costs.information_row + costs.factorisation;
  return static_cast<std::size_t>(std::max(3.0, budget / (sweeps_each * sweep)));
}

Coefficient wald_row(const FitState& fit, std::size_t j, double critical) {
  Coefficient row;
  row.term = fit.design().column_of(j).name;
  if (fit.facts.family != Family::binary) {
    row.outcome_class = fit.facts.classes[j / fit.design().width() + 1].name;
  }
  row.is_ratio = !fit.is_intercept(j);
  row.estimate = fit.coefficients[j];
  row.std_error = std::sqrt(fit.covariance(j, j));
  row.statistic = row.estimate / row.std_error;
  row.p = chi_square_tail(row.statistic * row.statistic, 1);
  row.conf_low = row.estimate - critical * row.std_error;
  row.conf_high = row.estimate + critical * row.std_error;
  if (!std::isfinite(row.estimate)) {
    if (!(row.estimate > 0)) row.conf_low = -HUGE_VAL;
    if (!(row.estimate < 0)) row.conf_high = HUGE_VAL;
  }
  return row;
}

/// A refit that nobody asked for must not cost them the fit.
template <class Work>
double or_undefined(bool asked_for, const Work& work) {
  try {
    return work();
  } catch (const ConvergenceError&) {
    if (asked_for) throw;
    return undefined;
  }
}

void add_profiles(const FitState& fit, const std::vector<std::size_t>& chosen, double critical,
                  Summary& summary) {
  if (!chosen.empty()) report_progress("profiling");
  side_by_side(fit.design().frame().table(), 3 * chosen.size(), [&](std::size_t task) {
    const std::size_t j = chosen[task / 3];
    Coefficient& row = summary.coefficients[j];
    const bool asked_for = summary.ci == Interval::profile && std::isfinite(row.estimate);
    const double found = or_undefined(asked_for, [&] {
      if (task % 3 == 2) return likelihood_ratio(fit, j);
      return profile_bound(fit, j, task % 3 == 0 ? -1 : 1, critical);
    });
    if (task % 3 == 0) row.conf_low = found;
    if (task % 3 == 1) row.conf_high = found;
    if (task % 3 == 2) row.lr_p = chi_square_tail(found, 1);
  });
  std::vector<std::string> lacking;
  for (const std::size_t j : chosen) {
    Coefficient& row = summary.coefficients[j];
    row.prefer_lr = true;
    if (std::isnan(row.conf_low) || std::isnan(row.conf_high) || !row.lr_p.defined()) {
      lacking.push_back(fit.name_of(j));
    }
  }
  if (lacking.empty()) return;
  summary.notes.push_back(fmt::format(
      "A bound or p-value of {} is left out, as its refit did not converge. Centring predictors "
      "whose values are far from 0 may help.",
      quoted_list(lacking)));
}

void profile_infinite(const FitState& fit, double critical, Summary& summary) {
  const std::size_t most = affordable(fit, infinite_bounds_budget, 25);
  std::vector<std::size_t> chosen;
  std::size_t signed_terms = 0;
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    const double estimate = fit.coefficients[j];
    if (std::isnan(estimate) || (std::isinf(estimate) && ++signed_terms <= most))
      chosen.push_back(j);
  }
  add_profiles(fit, chosen, critical, summary);
  if (signed_terms > most) {
    summary.notes.push_back(fmt::format(
        "To save time, only the first {} of {} infinite estimates have a bound and a p-value. "
        "--ci profile gives them all.",
        most, signed_terms));
  }
}

/// Hauck and Donner's effect: past a point, a larger coefficient gives a smaller Wald statistic. It
/// takes a coefficient that moves logits a long way.
void check_wald_tests(const FitState& fit, Summary& summary) {
  std::vector<Coefficient>& rows = summary.coefficients;
  const Design& design = fit.design();
  const auto effect = [&](std::size_t j) {
    return std::abs(rows[j].estimate) * design.basis().size_of(j);
  };
  std::vector<std::size_t> suspects;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    if (rows[j].is_ratio && std::abs(rows[j].statistic) < 5 && effect(j) > 1.5)
      suspects.push_back(j);
  }
  std::ranges::sort(suspects, {}, [&](std::size_t j) { return std::pair(-effect(j), j); });
  suspects.resize(std::min(suspects.size(), affordable(fit, wald_check_budget, 4)));
  side_by_side(design.frame().table(), suspects.size(), [&](std::size_t index) {
    Coefficient& row = rows[suspects[index]];
    const double ratio =
        or_undefined(false, [&] { return likelihood_ratio(fit, suspects[index]); });
    const PValue p = chi_square_tail(ratio, 1);
    row.prefer_lr = ratio > 1.5 * row.statistic * row.statistic && p.value() < 0.1;
    if (row.prefer_lr) row.lr_p = p;
  });
  std::vector<std::string> spoiled;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    if (rows[j].prefer_lr && std::isfinite(rows[j].estimate)) spoiled.push_back(fit.name_of(j));
  }
  if (spoiled.empty()) return;
  summary.notes.push_back(fmt::format(
      "The Wald test understates the evidence for {} (the Hauck-Donner effect), so the "
      "likelihood-ratio p-value is shown. The Wald interval is poor too: use --ci profile.",
      quoted_list(spoiled)));
}

void add_steps(const FitState& fit, const SummaryOptions& options, Summary& summary) {
  const Design& design = fit.design();
  const Encoding& encoding = design.encoding();
  Vector steps(encoding.terms.size(), undefined);
  for (const auto& [name, step] : options.per) {
    const std::size_t term = find_term(encoding, name);
    if (!stands_alone(encoding, term) || !std::isfinite(step) || step == 0) {
      throw InputError(fmt::format(
          "--per needs a step other than 0, and a numeric term that can change on its own; {} {}.",
          quote(encoding.terms[term].label),
          stands_alone(encoding, term) ? "has no such step" : "is no such term"));
    }
    steps[term] = step;
  }
  std::vector<std::size_t> terms;
  std::vector<std::size_t> variables;
  for (std::size_t term = 0; term < steps.size(); ++term) {
    if (!std::isnan(steps[term]) || !stands_alone(encoding, term)) continue;
    const std::size_t variable = encoding.terms[term].parts.front().variable;
    if (design.frame().sparse_column(variable)) continue;
    terms.push_back(term);
    variables.push_back(variable);
  }
  const Vector ranges = interquartile_ranges(fit, variables);
  for (std::size_t k = 0; k < terms.size(); ++k) steps[terms[k]] = ranges[k];
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    const std::size_t term = design.column_of(j).term;
    summary.coefficients[j].step = steps[term];
    summary.coefficients[j].step_is_iqr =
        !std::isnan(steps[term]) && std::ranges::binary_search(terms, term);
  }
}

void add_fit_statistics(const FitState& fit, Summary& summary) {
  const Design& design = fit.design();
  summary.deviance = fit.deviances.deviance;
  summary.null_deviance = fit.deviances.null_deviance;
  summary.df_residual = fit.df_residual();
  summary.df_null = (fit.facts.n - (design.has_intercept() ? 1 : 0)) * design.predictors();
  summary.model_test = test_whole_model(fit);
  summary.model_test_is_wald = fit.robust();
  // With sampling weights there is no likelihood, only a sum that looks like one.
  if (fit.options.sampling_weights) return;
  summary.log_likelihood = fit.deviances.log_likelihood;
  summary.aic = 2.0 * fit.parameters() - 2 * summary.log_likelihood;
  summary.bic = std::log(fit.facts.n) * fit.parameters() - 2 * summary.log_likelihood;
  if (design.classes() == 2) summary.deviance_residuals = residual_quartiles(fit);
}

void list_columns(const FitState& fit, Summary& summary) {
  const Design& design = fit.design();
  for (const auto& entry : design.basis().aliased) {
    summary.aliased.push_back(design.columns().columns[entry.first].name);
  }
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    if (!std::isfinite(fit.coefficients[j])) summary.infinite.push_back(fit.name_of(j));
  }
  std::vector<bool> contrasted(design.encoding().variables.size());
  for (const Term& term : design.encoding().terms) {
    for (const TermPart& part : term.parts) {
      const Variable& variable = design.encoding().variables[part.variable];
      if (!variable.is_factor() || part.all_levels || contrasted[part.variable]) continue;
      contrasted[part.variable] = true;
      summary.references.push_back({variable.name, variable.levels.front()});
    }
  }
}

void add_design_notes(const FitState& fit, Summary& summary) {
  if (fit.facts.prevalence) {
    summary.notes.push_back(fmt::format(
        "The intercept is shifted by {:.4g} to a prevalence of {}, which is taken as exact.",
        fit.intercept_shift, *fit.facts.prevalence));
  } else if (fit.facts.case_control) {
    summary.notes.emplace_back(
        "In a case-control sample the odds ratios hold, but the intercept reflects the sampling "
        "and gives no risks. Give --prevalence to correct it.");
  }
  if (fit.design().frame().tally().rows_used > most_rows_for_quartiles) {
    summary.notes.push_back(
        fmt::format("Residual quartiles and interquartile steps come from a fixed sample, as there "
                    "are over {} rows.",
                    count_text(most_rows_for_quartiles)));
  }
}

}  // namespace

Summary summarise(const FitState& fit, const SummaryOptions& options) {
  const double critical = normal_critical_value(options.level);
  if (options.ci == Interval::profile && fit.robust()) {
    throw InputError(fmt::format(
        "--ci profile trusts the likelihood, which does not hold under these standard errors: {}. "
        "Use Wald intervals.",
        fit.facts.robust_errors));
  }
  Summary summary{.model = fit.facts, .ci = options.ci, .level = options.level};
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    summary.coefficients.push_back(wald_row(fit, j, critical));
  }
  add_steps(fit, options, summary);
  summary.notes = model_notes(fit);
  if (options.ci == Interval::profile) {
    std::vector<std::size_t> all(fit.parameters());
    std::iota(all.begin(), all.end(), 0);
    add_profiles(fit, all, critical, summary);
  } else if (!fit.robust()) {
    profile_infinite(fit, critical, summary);
    check_wald_tests(fit, summary);
  }
  list_columns(fit, summary);
  add_fit_statistics(fit, summary);
  add_design_notes(fit, summary);
  return summary;
}

}  // namespace oddsmith
