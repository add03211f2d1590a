#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "kernels/sort.hpp"
#include "oddsmith/evaluate.hpp"

namespace oddsmith {

enum class Scale { logit, probability };

/// The weight of some observations, by outcome.
struct Tally {
  double events = 0;
  double others = 0;

  double total() const { return events + others; }
  Tally& operator+=(const Tally& more) {
    events += more.events;
    others += more.others;
    return *this;
  }
};

/// The observations that share a score.
struct Step {
  double score = 0;
  Tally here;
  Tally below;  ///< those with a lower score
};

/// Binary outcomes sorted by score, from which every figure of discrimination is one pass. It is
/// cut into pieces that threads can walk separately.
class Ranking {
 public:
  /// Outcomes are 0 or 1, and no score is NaN. Empty weights are all 1, and an observation of
  /// weight 0 is left out, so a resample is a vector of weights.
  Ranking(std::span<const double> scores, Scale scale, std::span<const double> outcomes,
          std::span<const double> weights = {});

  Scale scale() const { return scale_; }
  double probability(double score) const;
  const Tally& totals() const { return below_.back(); }
  /// The counts when this step and all above it are called positive.
  Confusion confusion_from(const Step& step) const {
    return {std::max(totals().events - step.below.events, 0.0),
            std::max(totals().others - step.below.others, 0.0), step.below.events,
            step.below.others};
  }
  /// No cut-off in the piece finds more events than this, or raises fewer false alarms.
  Confusion confusion_bound(std::size_t piece) const {
    return confusion_from({.below = {below_[piece].events, below_[piece + 1].others}});
  }
  /// The counts at each of some rising cut-offs on the probability.
  std::vector<CutoffPoint> at_cutoffs(std::span<const double> cutoffs) const;
  /// The rank of the first observation, from `first` on, whose probability reaches the cut-off.
  std::size_t first_positive(double cutoff, std::size_t first = 0) const;

  std::size_t pieces() const { return starts_.size() - 1; }
  /// The highest score in the pieces before this one; NaN if there is none.
  double score_before(std::size_t piece) const {
    return starts_[piece] == 0 ? undefined : items_[starts_[piece] - 1].key();
  }

  /// Visits a piece's steps from the lowest score up.
  template <class Visit>
  void walk(std::size_t piece, Visit&& visit) const {
    const KeyedValue* item = items_.get() + starts_[piece];
    const KeyedValue* const end = items_.get() + starts_[piece + 1];
    for (Tally below = below_[piece]; item != end;) {
      Step step{.score = item->key(), .below = below};
      for (; item != end && item->key() == step.score; ++item) step.here += tally_of(*item);
      below += step.here;
      visit(step);
    }
  }

  /// Calls `add(state, step)` for every step, with a `State` for each piece, and returns them.
  template <class State, class Add>
  std::vector<State> by_piece(const Add& add) const {
    std::vector<State> states(pieces());
    parallel_for(pieces(), [&](std::size_t piece) {
      State state{};
      walk(piece, [&](const Step& step) { add(state, step); });
      states[piece] = std::move(state);
    });
    return states;
  }

  /// The sum of `term(step)` over all steps.
  template <class Term>
  auto sum(const Term& term) const {
    using Sum = decltype(term(Step()));
    Sum total{};
    for (const Sum& part : by_piece<Sum>([&](Sum& sum, const Step& step) { sum += term(step); })) {
      total += part;
    }
    return total;
  }

 private:
  /// An item's value is its weight, negated for a non-event. This takes no branch.
  static Tally tally_of(const KeyedValue& item) {
    const double half = item.value() / 2;
    return {std::abs(half) + half, std::abs(half) - half};
  }
  Tally tally_between(std::size_t first, std::size_t end) const;

  Scale scale_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would be zeroed
  std::unique_ptr<KeyedValue[]> items_;
  std::vector<std::size_t> starts_;
  std::vector<Tally> below_;  ///< before each piece, and after the last
};

}  // namespace oddsmith
