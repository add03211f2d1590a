#pragma once

#include "assess/metrics.hpp"
#include "assess/ranking.hpp"
#include "oddsmith/evaluate.hpp"

// How well scores order the outcomes. These are undefined unless both outcomes occur.

namespace oddsmith {

/// Ties count half.
double auc(const Ranking& ranking);
/// With DeLong's interval, for which the weights must be frequencies.
Auc auc_with_interval(const Ranking& ranking, double level);
/// The precision at each event's score, averaged over the events.
double average_precision(const Ranking& ranking, ClassWeights weights = {});

}  // namespace oddsmith
