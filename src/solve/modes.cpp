#include "solve/modes.hpp"

#include <algorithm>
#include <cmath>

#include "design/pass.hpp"

namespace oddsmith {

bool may_have_several_modes(const Objective& objective) {
  const Design& design = *objective.design;
  const RowTally& tally = design.frame().tally();
  const Costs costs(design);
  return objective.firth && std::ranges::min(tally.class_totals) < 10.0 * design.width() &&
         tally.rows_used * costs.information_row + costs.factorisation + costs.trip < 1e7;
}

Solution highest_mode(const Objective& objective, const NewtonSettings& settings, Solution found,
                      const std::vector<Vector>& starts) {
  for (const Vector& parameters : starts) {
    Point start = objective.at(parameters, true);
    if (!std::isfinite(start.sums.log_likelihood)) continue;
    Solution other = maximise(objective, {std::move(start)}, settings);
    const double gain = other.point.sums.log_likelihood - found.point.sums.log_likelihood;
    if (other.converged && gain > (found.converged ? 1e-8 : -1e-8)) found = std::move(other);
  }
  return found;
}

std::vector<Vector> multiples_of(Span parameters) {
  std::vector<Vector> multiples;
  for (const double factor : {0, 1, 2, 4, 8, 16}) {
    scale(multiples.emplace_back(parameters.begin(), parameters.end()), factor);
  }
  return multiples;
}

}  // namespace oddsmith
