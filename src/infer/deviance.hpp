#pragma once

#include "oddsmith/results.hpp"
#include "solve/estimate.hpp"

namespace oddsmith {

/// As R's `glm` has them.
struct Deviances {
  double log_likelihood = 0;  ///< with the binomial coefficients of grouped counts
  double deviance = 0;
  double null_deviance = 0;
};

Deviances deviances_of(const Estimate& estimate);

/// The signed root of a row's part of a binary model's deviance, before weighting.
double deviance_residual(double events, double others, double logit);

}  // namespace oddsmith
