#include "assess/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/distributions.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/fit.hpp"

namespace oddsmith {
namespace {

/// The probability of each outcome. Neither is found by subtraction from a rounded other.
Tally chances(double score, Scale scale) {
  if (scale == Scale::probability) return {score, 1 - score};
  const double odds = std::exp(-std::abs(score));
  const double likelier = 1 / (1 + odds);
  return score >= 0 ? Tally{likelier, odds * likelier} : Tally{odds * likelier, likelier};
}

/// The losses summed over the observations at one score.
Losses losses_at(double score, Scale scale, const Tally& here) {
  const Tally p = chances(score, scale);
  const double brier = here.events * p.others * p.others + here.others * p.events * p.events;
  const bool event_likelier = p.events > p.others;
  const double lesser = std::min(p.events, p.others);
  const double expected = event_likelier ? here.events : here.others;
  const double surprising = event_likelier ? here.others : here.events;
  const double small_loss = -std::log1p(-lesser);
  if (surprising == 0) return {brier, expected * small_loss};
  const double large_loss =
      scale == Scale::logit ? std::abs(score) + small_loss : -std::log(lesser);
  return {brier, expected * small_loss + surprising * large_loss};
}

struct RiskGroup {
  Tally observed;
  Tally expected;
};

double pearson_term(double observed, double expected) {
  return observed == expected ? 0 : (observed - expected) * (observed - expected) / expected;
}

}  // namespace

Losses mean_losses(const Ranking& ranking, ClassWeights weights) {
  const Losses sums = ranking.sum(
      [&](const Step& step) { return losses_at(step.score, ranking.scale(), weights(step.here)); });
  const double total = weights(ranking.totals()).total();
  return {sums.brier / total, sums.log_loss / total};
}

ChiSquareTest hosmer_lemeshow(const Ranking& ranking, bool in_sample) {
  constexpr std::size_t count = 10;
  using Groups = std::array<RiskGroup, count>;
  const double last_rank = std::max(ranking.totals().total() - 1, 1.0);
  const auto parts = ranking.by_piece<Groups>([&](Groups& groups, const Step& step) {
    // The first decile, as R's `quantile` finds it, that is not below this score.
    const double decile = std::ceil(count * step.below.total() / last_rank);
    RiskGroup& group = groups[static_cast<std::size_t>(std::clamp<double>(decile, 1, count)) - 1];
    const double size = step.here.total();
    group.observed += step.here;
    group.expected += ClassWeights{size, size}(chances(step.score, ranking.scale()));
  });
  double statistic = 0;
  double df = in_sample ? -2 : 0;
  for (std::size_t g = 0; g < count; ++g) {
    RiskGroup group;
    for (const Groups& part : parts) {
      group.observed += part[g].observed;
      group.expected += part[g].expected;
    }
    if (group.observed.total() == 0) continue;
    statistic += pearson_term(group.observed.events, group.expected.events) +
                 pearson_term(group.observed.others, group.expected.others);
    // A group whose outcome is certain has no freedom to differ.
    if (group.expected.events > 0 && group.expected.others > 0) ++df;
  }
  return df > 0 ? chi_square_test(statistic, df) : ChiSquareTest();
}

Calibration calibration_line(std::span<const double> logits, std::span<const double> outcomes,
                             std::span<const double> weights, std::vector<std::string>& notes) {
  if (std::ranges::any_of(logits, [](double logit) { return std::isinf(logit); })) {
    notes.emplace_back(
        "There is no calibration intercept or slope, because some probabilities are exactly 0 or "
        "1.");
    return {};
  }
  Table table;
  table.add("outcome", outcomes).add("logit", logits);
  ModelOptions options;
  if (!weights.empty()) {
    table.add("weight", weights);
    const bool whole = std::ranges::all_of(weights, [](double w) { return w == std::floor(w); });
    (whole ? options.weights : options.sampling_weights) = "weight";
  }
  Calibration line;
  try {
    line.intercept = fit("outcome ~ offset(logit)", table, options).coef().at(0);
    const Fit free = fit("outcome ~ logit", table, options);
    if (free.facts().separated) {
      notes.emplace_back(
          "There is no calibration slope, because the scores separate the outcomes.");
    } else if (free.coef().size() < 2) {
      notes.emplace_back("There is no calibration slope, because every row has the same score.");
    } else {
      line.slope = free.coef()[1];
    }
  } catch (const ConvergenceError&) {
    notes.emplace_back("The fit of the calibration line did not converge.");
  }
  return line;
}

}  // namespace oddsmith
