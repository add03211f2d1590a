#include "assess/ranking.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/logistic.hpp"

namespace oddsmith {
namespace {

/// Deals scores out to pieces of about equal size that are small enough to sort in the cache.
class Splitters {
 public:
  explicit Splitters(std::span<const double> scores) {
    constexpr std::size_t piece_size = 1U << 15U;
    constexpr std::size_t sampled_per_piece = 32;
    const std::size_t count =
        std::min<std::size_t>(std::bit_floor(scores.size() / piece_size + 1), 128);
    bounds_.resize(count);
    if (count == 1) return;
    std::vector<double> sample(count * sampled_per_piece);
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = scores[i * scores.size() / sample.size()];
    }
    sort_numbers(sample);
    for (std::size_t k = 0; k < count; ++k) bounds_[k] = sample[k * sampled_per_piece];
  }

  std::size_t pieces() const { return bounds_.size(); }

  /// A binary search that takes each halving for many scores at once, so that none waits.
  void assign(std::span<const double> scores, std::uint8_t* pieces) const {
    constexpr std::size_t batch = 512;
    const double* bounds = bounds_.data();
    for (std::size_t first = 0; first < scores.size(); first += batch) {
      const std::size_t end = std::min(scores.size(), first + batch);
      for (unsigned half = bounds_.size() / 2; half > 0; half /= 2) {
        for (std::size_t i = first; i < end; ++i) {
          pieces[i] += half & -static_cast<unsigned>(scores[i] >= bounds[pieces[i] + half]);
        }
      }
    }
  }

 private:
  std::vector<double> bounds_;
};

}  // namespace

Ranking::Ranking(std::span<const double> scores, Scale scale, std::span<const double> outcomes,
                 std::span<const double> weights)
    : scale_(scale) {
  constexpr std::size_t run_size = 1U << 18U;
  const Splitters splitters(scores);
  const std::size_t runs = (scores.size() + run_size - 1) / run_size;
  const auto each_in_run = [&](std::size_t run, const auto& use) {
    for (std::size_t i = run * run_size; i < std::min(scores.size(), (run + 1) * run_size); ++i) {
      if (weights.empty() || weights[i] > 0) use(i);
    }
  };

  // First how many each run of rows gives each piece, then where it puts them.
  std::vector<std::vector<std::size_t>> places(runs, std::vector<std::size_t>(splitters.pieces()));
  std::vector<std::uint8_t> piece_of(scores.size());
  parallel_for(runs, [&](std::size_t run) {
    const auto rest = scores.subspan(run * run_size);
    splitters.assign(rest.first(std::min(run_size, rest.size())), &piece_of[run * run_size]);
    each_in_run(run, [&](std::size_t i) { ++places[run][piece_of[i]]; });
  });
  starts_ = {0};
  for (std::size_t piece = 0; piece < splitters.pieces(); ++piece) {
    std::size_t next = starts_.back();
    for (auto& run : places) next += std::exchange(run[piece], next);
    starts_.push_back(next);
  }
  items_ = std::make_unique_for_overwrite<KeyedValue[]>(starts_.back());  // NOLINT(*-c-arrays)
  parallel_for(runs, [&](std::size_t run) {
    each_in_run(run, [&](std::size_t i) {
      const double weight = weights.empty() ? 1 : weights[i];
      items_[places[run][piece_of[i]]++] = {scores[i], weight * (2 * outcomes[i] - 1)};
    });
  });

  below_.resize(starts_.size());
  parallel_for(pieces(), [&](std::size_t piece) {
    sort_by_key({items_.get() + starts_[piece], items_.get() + starts_[piece + 1]});
    below_[piece + 1] = tally_between(starts_[piece], starts_[piece + 1]);
  });
  for (std::size_t piece = 0; piece < pieces(); ++piece) below_[piece + 1] += below_[piece];
}

double Ranking::probability(double score) const {
  return scale_ == Scale::logit ? logistic(score) : score;
}

Tally Ranking::tally_between(std::size_t first, std::size_t end) const {
  Tally tally;
  for (std::size_t i = first; i < end; ++i) tally += tally_of(items_[i]);
  return tally;
}

std::size_t Ranking::first_positive(double cutoff, std::size_t first) const {
  const auto negative = [&](const KeyedValue& item) { return probability(item.key()) < cutoff; };
  // Doubling the reach keeps a long list of close cut-offs as cheap as one pass.
  std::size_t reach = 1;
  for (; first + reach <= starts_.back() && negative(items_[first + reach - 1]); reach *= 2) {
    first += reach;
  }
  const KeyedValue* items = items_.get();
  const std::size_t end = std::min(first + reach - 1, starts_.back());
  return std::partition_point(items + first, items + end, negative) - items;
}

std::vector<CutoffPoint> Ranking::at_cutoffs(std::span<const double> cutoffs) const {
  // Each side is summed from its own end, so that fractional weights leave an empty cell exactly 0.
  std::vector<CutoffPoint> points(cutoffs.size());
  std::size_t next = 0;
  Tally negative;
  for (std::size_t k = 0; k < cutoffs.size(); ++k) {
    const std::size_t first = std::exchange(next, first_positive(cutoffs[k], next));
    const Tally passed = tally_between(first, next);
    negative += passed;
    points[k] = {cutoffs[k], {passed.events, passed.others, negative.events, negative.others}};
  }
  Tally positive = tally_between(next, starts_.back());
  for (std::size_t k = points.size(); k-- > 0;) {
    Confusion& counts = points[k].confusion;
    positive +=
        {std::exchange(counts.tp, positive.events), std::exchange(counts.fp, positive.others)};
  }
  return points;
}

}  // namespace oddsmith
