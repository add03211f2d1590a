#pragma once

#include "infer/fit_state.hpp"

namespace oddsmith {

Summary summarise(const FitState& fit, const SummaryOptions& options);

}  // namespace oddsmith
