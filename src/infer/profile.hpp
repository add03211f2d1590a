#pragma once

#include <cstddef>

#include "infer/fit_state.hpp"

namespace oddsmith {

/// Twice what the objective loses when a coefficient is fixed at 0.
double likelihood_ratio(const FitState& fit, std::size_t parameter);

/// The value, below (`side` -1) or above (+1) the estimate, at which the signed root of that loss
/// reaches the critical value.
double profile_bound(const FitState& fit, std::size_t parameter, double side, double critical);

}  // namespace oddsmith
