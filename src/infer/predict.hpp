#pragma once

#include "infer/model_state.hpp"
#include "oddsmith/options.hpp"

namespace oddsmith {

/// Refuses a model of a case-control sample that has no prevalence.
void check_gives_risks(const ModelFacts& facts);

Predictions predict_rows(const ModelState& model, const Table& table,
                         const PredictOptions& options);

}  // namespace oddsmith
