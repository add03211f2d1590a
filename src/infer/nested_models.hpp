#pragma once

#include "infer/fit_state.hpp"

namespace oddsmith {

/// Two models within a fitted one, each given by combinations of the coefficients.
struct NestedModels {
  /// What the smaller model fixes, and at which values, before any shift for a prevalence.
  Matrix fixed;
  Vector values;
  /// What the larger model fixes too, at 0. If empty, it is the fitted model.
  Matrix shared;
};

/// The Wald test and, where the likelihood can be trusted, the likelihood-ratio and score tests.
TermTest test_nested(const FitState& fit, const NestedModels& models);

/// That all coefficients but the intercepts are 0: by likelihood ratio, or under sandwich errors by
/// Wald's test.
ChiSquareTest test_whole_model(const FitState& fit);

}  // namespace oddsmith
