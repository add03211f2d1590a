#pragma once

#include "infer/model_state.hpp"
#include "oddsmith/options.hpp"

namespace oddsmith {

Predictions predict_rows(const ModelState& model, const Table& table,
                         const PredictOptions& options);

}  // namespace oddsmith
