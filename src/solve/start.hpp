#pragma once

#include "solve/conditioning.hpp"
#include "solve/newton.hpp"

namespace oddsmith {

/// The intercepts that match the classes' shares, with every slope at 0.
Vector null_parameters(const ConditionedDesign& conditioned);

/// The log-likelihood of the intercept-only model, or of even odds without an intercept. It takes
/// no account of an offset.
double null_log_likelihood(const Design& design);

/// A fit to a subsample where the rows are many, and otherwise the null parameters.
Start first_guess(const ConditionedDesign& conditioned, const Objective& objective);

}  // namespace oddsmith
