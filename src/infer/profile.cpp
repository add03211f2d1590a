#include "infer/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "solve/refit.hpp"

namespace oddsmith {
namespace {

/// The root is nearly linear, so the step from this close leaves an error near 1e-10.
constexpr double close_enough = 2e-5;

double shift_of(const FitState& fit, std::size_t parameter) {
  return parameter == 0 ? fit.intercept_shift : 0;
}

double loss_at(const FitState& fit, Refit& refit, double value) {
  const Solution& restricted = refit.at(std::array{value}, Goal::likelihood);
  return std::max(
      0.0, 2 * (fit.estimate.point.sums.log_likelihood - restricted.point.sums.log_likelihood));
}

/// Distances that are known to lie inside and outside the interval.
struct Bracket {
  double inside = 0;
  double outside = HUGE_VAL;
  double longest_step = 1;
  double last_gap = HUGE_VAL;

  /// Newton's step while that closes the gap; otherwise bisection, or a search in growing steps.
  double next(double from, double step, double gap) {
    const double limit = std::exchange(longest_step, 2 * longest_step);
    const bool closing = gap < 0.8 * std::exchange(last_gap, gap);
    if (closing && from + step > inside && from + step < outside && std::abs(step) <= limit) {
      return from + step;
    }
    if (std::isfinite(outside - inside)) return std::midpoint(inside, outside);
    return from == inside ? from + limit : from - limit;
  }
};

/// A change in a coefficient that moves typical logits by about 1.
double natural_unit(const FitState& fit, std::size_t parameter) {
  const Basis& basis = fit.design().basis();
  const Vector row = basis.centred_row(fit.picking(parameter).values());
  double unit = 0;
  for (std::size_t j = 0; j < row.size(); ++j) unit += std::abs(row[j]) / basis.size_of(j);
  return unit;
}

}  // namespace

double likelihood_ratio(const FitState& fit, std::size_t parameter) {
  if (std::isnan(fit.coefficients[parameter])) return 0;
  Refit refit(fit.estimate, fit.picking(parameter));
  return loss_at(fit, refit, -shift_of(fit, parameter));
}

double profile_bound(const FitState& fit, std::size_t parameter, double side, double critical) {
  const double coefficient = fit.coefficients[parameter];
  if (std::isnan(coefficient) || side * coefficient == HUGE_VAL) return side * HUGE_VAL;
  const bool finite = std::isfinite(coefficient);
  Refit refit(fit.estimate, fit.picking(parameter));
  // For an infinite estimate, this is merely where the solver stopped.
  const double origin =
      fit.design().basis().model_from_working(fit.estimate.point.parameters)[parameter];
  const double unit = finite ? refit.spread() : 2 * natural_unit(fit, parameter);
  Bracket bracket{finite ? 0 : -HUGE_VAL, HUGE_VAL, unit};
  double distance = finite ? critical * unit : 0;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const double root = std::sqrt(loss_at(fit, refit, origin + side * distance));
    const double slope = -side * refit.slopes().front() / root;
    (root < critical ? bracket.inside : bracket.outside) = distance;
    // Towards an infinite estimate the root dies away exponentially.
    const double step =
        (finite || root > critical ? critical - root : root * std::log(critical / root)) / slope;
    const bool close = std::abs(root - critical) < close_enough && slope > 0;
    if (close || bracket.outside - bracket.inside < 1e-12 * (unit + std::abs(origin))) {
      return origin + side * (distance + (close ? step : 0)) + shift_of(fit, parameter);
    }
    distance = bracket.next(distance, step, std::abs(root - critical));
  }
  throw ConvergenceError(
      fmt::format("The profile bound of {} could not be found.", quote(fit.name_of(parameter))));
}

}  // namespace oddsmith
