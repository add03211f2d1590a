#include "infer/deviance.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "design/pass.hpp"
#include "solve/start.hpp"

namespace oddsmith {
namespace {

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// The largest that the log-likelihood of two counts can be, without the binomial coefficient.
double saturated(double events, double others) {
  if (events == 0 || others == 0) return 0;
  return -events * std::log1p(others / events) - others * std::log1p(events / others);
}

/// log n! - (n log n - n), which stays accurate where log n! itself is huge.
double stirling_remainder(double n) {
  if (n < 100) return std::log(std::tgamma(n + 1)) - n * std::log(n) + n;
  const double square = 1 / (n * n);
  return std::log(2 * std::numbers::pi * n) / 2 +
         (1.0 / 12 - (1.0 / 360 - square / 1260) * square) / n;
}

struct Saturation {
  double bare = 0;
  double with_coefficients = 0;

  static void merge(Saturation& left, const Saturation& right) {
    left.bare += right.bare;
    left.with_coefficients += right.with_coefficients;
  }
};

Saturation sum_saturation(const Design& outcome_only) {
  const Pass pass(outcome_only, {.row_cost = 200});
  const auto sum_piece = [&](std::size_t piece) {
    Saturation sums;
    pass.visit(piece, [&](const Tile& tile) {
      for (std::size_t i = 0; i < tile.count; ++i) {
        const double events = tile.observed(i, 1);
        const double others = tile.observed(i, 0);
        if (events == 0 || others == 0) continue;
        sums.bare += tile.weight(i) * saturated(events, others);
        sums.with_coefficients +=
            tile.weight(i) * (stirling_remainder(events + others) - stirling_remainder(events) -
                              stirling_remainder(others));
      }
    });
    return sums;
  };
  return pass.reduce(sum_piece, Saturation::merge);
}

Saturation saturation_of(const Design& design) {
  if (!design.encoding().outcome.grouped) return {};
  return over_all_rows<sum_saturation, Saturation::merge>(Design(design.frame(), 0));
}

double null_model_log_likelihood(const Design& design) {
  if (design.encoding().offsets.empty()) return null_log_likelihood(design);
  return estimate(condition(design.frame(), design.has_intercept() ? 1 : 0), false)
      .log_likelihood();
}

}  // namespace

Deviances deviances_of(const Estimate& estimate) {
  const Saturation best = saturation_of(estimate.design);
  const double shortfall = std::max(0.0, best.bare - estimate.log_likelihood());
  return {best.with_coefficients - shortfall, 2 * shortfall,
          2 * std::max(0.0, best.bare - null_model_log_likelihood(estimate.design))};
}

double deviance_residual(double events, double others, double logit) {
  const double loss = events * softplus(-logit) + others * softplus(logit);
  const double root = std::sqrt(2 * std::max(0.0, loss + saturated(events, others)));
  const bool above = others == 0 || (events > 0 && std::log(events / others) > logit);
  return above ? root : -root;
}

}  // namespace oddsmith
