#include "assess/ranking.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "assess/calibration.hpp"
#include "assess/cutoff.hpp"
#include "assess/discrimination.hpp"
#include "oddsmith/runtime.hpp"

namespace oddsmith {
namespace {

using Numbers = std::vector<double>;

struct Sample {
  Numbers scores;
  Numbers outcomes;
  Numbers weights;

  Ranking ranking() const { return {scores, Scale::probability, outcomes, weights}; }
};

/// Scores take at most `distinct` values, and weights are 0 to 3.
Sample sample_of(std::size_t size, unsigned distinct, unsigned seed) {
  std::mt19937 random(seed);
  Sample sample{{0.5, 0.5}, {0, 1}, {1, 1}};
  while (sample.scores.size() < size) {
    const auto level = random() % distinct;
    sample.scores.push_back((static_cast<double>(level) + 0.5) / distinct);
    sample.outcomes.push_back(random() % distinct <= level ? 1 : 0);
    sample.weights.push_back(static_cast<double>(random() % 4));
  }
  return sample;
}

/// A merit as an exact fraction; MCC is squared with its sign kept.
std::pair<long long, long long> exact_merit(std::string_view rule, const Confusion& counts) {
  const auto [tp, fp, fn, tn] = counts;
  const double cross = tp * tn - fp * fn;
  if (rule == "youden") return {cross, 1};
  if (rule == "f1") return {2 * tp, 2 * tp + fp + fn};
  if (rule == "cost:0.3:0.1") return {-3 * fn - fp, 1};
  return {cross * std::abs(cross), std::max((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn), 1.0)};
}

Confusion counted_directly(const Sample& sample, double cutoff) {
  Confusion counts;
  for (std::size_t i = 0; i < sample.scores.size(); ++i) {
    const bool event = sample.outcomes[i] == 1;
    double& positive = event ? counts.tp : counts.fp;
    double& negative = event ? counts.fn : counts.tn;
    (sample.scores[i] >= cutoff ? positive : negative) += sample.weights[i];
  }
  return counts;
}

double smallest_best(const Sample& sample, std::string_view rule, const Numbers& candidates) {
  double best = candidates.front();
  for (const double cutoff : candidates) {
    const auto [a, b] = exact_merit(rule, counted_directly(sample, cutoff));
    const auto [c, d] = exact_merit(rule, counted_directly(sample, best));
    if (a * d > c * b) best = cutoff;
  }
  return best;
}

TEST(Cutoff, TheSmallestBestWinsAsInExactArithmetic) {
  const Numbers grid = cutoff_grid(0.05);
  for (unsigned seed = 0; seed < 400; ++seed) {
    const Sample sample = sample_of(14, 12, seed);
    const Ranking ranking = sample.ranking();
    for (const char* name : {"mcc", "f1", "youden", "cost:0.3:0.1"}) {
      const CutoffRule rule = CutoffRule::parse(name);
      ASSERT_EQ(best_cutoff(ranking, rule), smallest_best(sample, name, distinct_cutoffs(ranking)))
          << name << seed;
      ASSERT_EQ(best_cutoff(ranking, rule, {}, grid), smallest_best(sample, name, grid))
          << name << seed;
    }
  }
}

TEST(Cutoff, TheGridHoldsExactDecimals) {
  const Numbers grid = cutoff_grid(0.01);
  ASSERT_EQ(grid.size(), 101);
  for (int k = 0; k < 100; ++k) EXPECT_EQ(grid[k], std::stod(std::to_string(k) + "e-2"));
}

TEST(Cutoff, IsNeverBetweenLogitsOfOneProbability) {
  const Ranking ranking(Numbers{-1, 0, 40, 41, 50}, Scale::logit, Numbers{0, 0, 0, 0, 1});
  EXPECT_EQ(auc(ranking), 1);
  // At 1, one event is found for two false alarms; parting 41 from 50 would be perfect.
  EXPECT_EQ(best_cutoff(ranking, CutoffRule::parse("youden")), 1);
  const Ranking other(Numbers{0, 0, 40, 41, 42, 50, 50, 50}, Scale::logit,
                      Numbers{1, 1, 0, 0, 0, 1, 1, 1});
  EXPECT_EQ(best_cutoff(other, CutoffRule::parse("youden")), 0.5);
}

TEST(Cutoff, ShorteningMovesNoObservation) {
  const Ranking ranking(Numbers{0.2, 0.36038, 0.3603861234, 0.77777777}, Scale::probability,
                        Numbers{0, 0, 1, 1});
  EXPECT_EQ(shortened_cutoff(ranking, 0.3603861234), 0.360386);
  EXPECT_EQ(shortened_cutoff(ranking, 0.77777777), 0.7777);
}

TEST(Ranking, ManyPiecesGiveTheStepsOfAPlainSort) {
  for (const unsigned distinct : {3U, 50'000U}) {
    const Sample sample = sample_of(300'000, distinct, 1);
    std::map<double, Tally> expected;
    for (std::size_t i = 0; i < sample.scores.size(); ++i) {
      if (sample.weights[i] == 0) continue;
      Tally& tally = expected[sample.scores[i]];
      (sample.outcomes[i] == 1 ? tally.events : tally.others) += sample.weights[i];
    }
    const Ranking ranking = sample.ranking();
    ASSERT_GT(ranking.pieces(), 4);
    auto next = expected.begin();
    Tally below;
    for (std::size_t piece = 0; piece < ranking.pieces(); ++piece) {
      ranking.walk(piece, [&](const Step& step) {
        const auto& [score, here] = *next++;
        ASSERT_EQ(std::tie(step.score, step.here.events, step.here.others, step.below.events),
                  std::tie(score, here.events, here.others, below.events));
        below += here;
      });
    }
    EXPECT_EQ(next, expected.end());
    const double cutoff = best_cutoff(ranking, CutoffRule::parse("mcc"));
    EXPECT_EQ(cutoff,
              best_cutoff(ranking, CutoffRule::parse("mcc"), {}, distinct_cutoffs(ranking)));
    EXPECT_EQ(ranking.at_cutoffs(Numbers{cutoff})[0].confusion, counted_directly(sample, cutoff));
  }
}

TEST(Ranking, OrdersInfiniteScoresAndBothZeros) {
  const Ranking ranking(Numbers{HUGE_VAL, 0.0, -0.0, -HUGE_VAL}, Scale::logit, Numbers{1, 1, 0, 0});
  EXPECT_EQ(auc(ranking), 3.5 / 4);
  EXPECT_DOUBLE_EQ(mean_losses(ranking).log_loss, std::log(2) / 2);
}

TEST(Ranking, ThreadsChangeNoBit) {
  Sample sample = sample_of(300'000, 9'000, 2);
  for (std::size_t i = 0; i < sample.weights.size(); ++i) sample.weights[i] /= 1.0 + i % 13;
  const auto figures = [&](std::size_t count) {
    set_threads(count);
    const Ranking ranking = sample.ranking();
    return Numbers{auc(ranking), average_precision(ranking), mean_losses(ranking).brier,
                   best_cutoff(ranking, CutoffRule::parse("f1"))};
  };
  EXPECT_EQ(figures(1), figures(7));
  set_threads(0);
}

TEST(Losses, AreNotClamped) {
  EXPECT_EQ(mean_losses(Ranking(Numbers{-5000}, Scale::logit, Numbers{1})).log_loss, 5000);
  EXPECT_EQ(mean_losses(Ranking(Numbers{0}, Scale::probability, Numbers{1})).log_loss, HUGE_VAL);
}

TEST(Metrics, HugeCountsDoNotOverflow) {
  EXPECT_DOUBLE_EQ(mcc({3e100, 1e100, 1e100, 3e100}), 0.5);
  Metrics metrics = agreement(as_table({3e12, 1e12, 1e12, 3e12}));
  add_count_tests(as_table({3e12, 1e12, 1e12, 3e12}), 0.95, metrics);
  EXPECT_NEAR(metrics.accuracy_low, 0.75 - 1.959964 * std::sqrt(0.75 * 0.25 / 8e12), 1e-10);
}

}  // namespace
}  // namespace oddsmith
