#include "infer/fit_state.hpp"

#include <algorithm>
#include <cmath>

#include "infer/option_rules.hpp"
#include "infer/sandwich.hpp"

namespace oddsmith {
namespace {

/// Below this many rows, a look at every value costs too little to be worth avoiding.
constexpr std::size_t fewest_trusted_rows = 10'000;

Estimate estimate_from(const Frame& frame, const ModelOptions& options,
                       const std::optional<Comparison>& comparison) {
  check_options(options, frame);
  const ConditionedDesign conditioned = condition(frame, frame.encoding()->terms.size());
  if (comparison) comparison->check(conditioned.design);
  return estimate(conditioned, options.firth);
}

/// Most large tables are complete, and the first sweep shows it if one is not.
Estimate estimate_from(const std::function<Frame(Screening)>& learn, const Table& table,
                       const ModelOptions& options, const std::optional<Comparison>& comparison) {
  if (table.rows() >= fewest_trusted_rows && !comparison && !table.partitions) {
    try {
      const Frame frame = learn(Screening::trusting);
      // A sweep does not look at rows that take no part, whose missing values must be counted too.
      if (!frame.trusting() || frame.tally().rows_used == table.rows()) {
        return estimate_from(frame, options, comparison);
      }
    } catch (const NotFinite&) {  // NOLINT(bugprone-empty-catch): the full screening explains it.
    }
  }
  return estimate_from(learn(Screening::full), options, comparison);
}

ModelFacts facts_of(const Estimate& estimate, const ModelOptions& options) {
  const Encoding& encoding = estimate.design.encoding();
  const RowTally& tally = estimate.design.frame().tally();
  const Outcome& outcome = encoding.outcome;
  ModelFacts facts{.formula = encoding.formula,
                   .family = outcome.family,
                   .outcome = outcome.name,
                   .event = outcome.family == Family::binary ? outcome.classes[1] : "",
                   .n = tally.n,
                   .rows_dropped = tally.rows_dropped,
                   .missing = tally.missing,
                   .separated = estimate.separated(),
                   .firth = options.firth,
                   .case_control = options.case_control || options.prevalence,
                   .prevalence = options.prevalence,
                   .robust_errors = sandwich_description(options, tally)};
  for (std::size_t k = 0; k < outcome.classes.size(); ++k) {
    facts.classes.push_back({outcome.classes[k], tally.class_totals[k]});
  }
  return facts;
}

double intercept_shift(const ModelFacts& facts) {
  if (!facts.prevalence) return 0;
  return std::log(*facts.prevalence) - std::log1p(-*facts.prevalence) -
         std::log(facts.classes[1].count / facts.classes[0].count);
}

/// Infinite if every separating direction that moves the combination moves it the same way.
double limit_of(Span centred_row, const Face& face, SeparatingCone& cone) {
  const double along = dot_or_zero(centred_row, face.limit);
  if (along == 0) return undefined;
  const Vector opposite = moved(Vector(centred_row.size()), along > 0 ? -1 : 1, centred_row);
  return cone.can_raise(opposite) ? undefined : std::copysign(HUGE_VAL, along);
}

void mark_infinite(FitState& fit, SeparatingCone& cone) {
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    const Vector row = fit.design().basis().centred_row(fit.picking(j).values());
    if (fit.estimate.face.determines(row)) continue;
    fit.coefficients[j] = limit_of(row, fit.estimate.face, cone);
    for (std::size_t k = 0; k < fit.parameters(); ++k) {
      fit.covariance(j, k) = fit.covariance(k, j) = undefined;
    }
  }
}

FitState fit_frame(const std::function<Frame(Screening)>& learn, const Table& table,
                   const ModelOptions& options, const std::optional<Comparison>& comparison) {
  check_options(options);
  FitState fit{options, estimate_from(learn, table, options, comparison)};
  Estimate& estimate = fit.estimate;
  const Basis& basis = estimate.design.basis();
  fit.facts = facts_of(estimate, options);
  fit.intercept_shift = intercept_shift(fit.facts);
  fit.working_covariance = covariance_at(estimate.design, options,
                                         {estimate.point.parameters, estimate.face.limit,
                                          estimate.curvature, estimate.design.parameters()});
  fit.coefficients = basis.model_from_working(estimate.point.parameters);
  if (options.prevalence) fit.coefficients[0] += fit.intercept_shift;
  fit.covariance = basis.model_covariance(fit.working_covariance);
  if (estimate.cone) mark_infinite(fit, *estimate.cone);
  fit.deviances = deviances_of(estimate);
  return fit;
}

}  // namespace

std::string FitState::name_of(std::size_t parameter) const {
  const std::string& term = design().column_of(parameter).name;
  if (facts.family == Family::binary) return term;
  return facts.classes[parameter / design().width() + 1].name + ":" + term;
}

std::vector<std::string> FitState::names() const {
  std::vector<std::string> result(parameters());
  for (std::size_t j = 0; j < result.size(); ++j) result[j] = name_of(j);
  return result;
}

Matrix FitState::picking(std::size_t parameter) const {
  Matrix row(1, parameters());
  row(0, parameter) = 1;
  return row;
}

double FitState::value_of(Span model_row) const {
  const Vector centred = design().basis().centred_row(model_row);
  if (estimate.cone && !estimate.face.determines(centred)) {
    SeparatingCone cone = *estimate.cone;
    return limit_of(centred, estimate.face, cone);
  }
  return dot(design().basis().working_row(model_row), estimate.point.parameters) +
         model_row[0] * intercept_shift;
}

FitState fit_model(std::string_view formula, const Table& table, const ModelOptions& options,
                   const std::optional<Comparison>& comparison) {
  const auto compared = comparison ? std::optional(comparison->formula) : std::nullopt;
  const auto learn = [&](Screening screening) {
    return Frame::learn(formula, table, options, screening, compared);
  };
  return fit_frame(learn, table, options, comparison);
}

FitState fit_model(const PreparedModel& model, const Table& table, const ModelOptions& options) {
  const auto learn = [&](Screening screening) {
    return Frame::learn(model, table, options, screening);
  };
  return fit_frame(learn, table, options, std::nullopt);
}

}  // namespace oddsmith
