#include "assess/discrimination.hpp"

#include "base/distributions.hpp"

namespace oddsmith {
namespace {

/// For each outcome, the share of its observations that lie below the step, with ties as half.
Tally shares_below(const Step& step, const Tally& totals) {
  return {(step.below.events + step.here.events / 2) / totals.events,
          (step.below.others + step.here.others / 2) / totals.others};
}

}  // namespace

double auc(const Ranking& ranking) {
  const Tally totals = ranking.totals();
  const double placements = ranking.sum(
      [&](const Step& step) { return step.here.events * shares_below(step, totals).others; });
  return std::min(placements / totals.events, 1.0);
}

Auc auc_with_interval(const Ranking& ranking, double level) {
  const double area = auc(ranking);
  const Tally totals = ranking.totals();
  if (totals.events < 2 || totals.others < 2) return {area};
  const Tally squares = ranking.sum([&](const Step& step) {
    const Tally below = shares_below(step, totals);
    const double of_event = below.others - area;
    const double of_other = 1 - below.events - area;
    return Tally{step.here.events * of_event * of_event, step.here.others * of_other * of_other};
  });
  const double variance = squares.events / (totals.events - 1) / totals.events +
                          squares.others / (totals.others - 1) / totals.others;
  const double reach = normal_critical_value(level) * std::sqrt(variance);
  return {area, std::max(area - reach, 0.0), std::min(area + reach, 1.0)};
}

double average_precision(const Ranking& ranking, ClassWeights weights) {
  if (ranking.totals().others == 0) return undefined;
  const double sum = ranking.sum([&](const Step& step) {
    const Confusion counts = weights(ranking.confusion_from(step));
    return counts.tp > 0 ? step.here.events * (counts.tp / (counts.tp + counts.fp)) : 0;
  });
  return sum / ranking.totals().events;
}

}  // namespace oddsmith
