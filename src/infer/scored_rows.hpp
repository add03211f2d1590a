#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "oddsmith/options.hpp"
#include "oddsmith/results.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

struct FitState;
struct ModelState;

/// Observations with a model's scores for them. A row of grouped counts gives one observation for
/// its successes and one for its failures.
struct ScoredRows {
  /// Of the model. With a prevalence, the logits are on the population's scale already.
  ModelFacts model;
  bool in_sample = false;
  std::vector<double> outcome;  ///< the index of each observation's class
  /// Binary models: the event's log-odds, which are infinite for separated rows.
  std::vector<double> logits;
  /// Multinomial models: one column for every class.
  std::vector<std::vector<double>> probabilities;
  std::vector<double> weight;  ///< empty when all are 1
  bool sampling_weights = false;
  /// Whether observations are correlated within clusters, which binomial intervals ignore.
  bool clustered = false;
  std::size_t rows_dropped = 0;
  std::vector<std::string> notes;
};

/// The fitted rows. Throws InputError, before any work, if they would not fit in the table's
/// memory limit.
ScoredRows score_rows(const FitState& fit);
/// New rows. Of `options`, only the columns of weights count.
ScoredRows score_rows(const ModelState& model, const Table& table, const ModelOptions& options);

}  // namespace oddsmith
