#pragma once

#include <optional>

#include "solve/conditioning.hpp"
#include "solve/newton.hpp"
#include "solve/separation.hpp"

namespace oddsmith {

/// A model's maximum likelihood, or under separation its supremum.
struct Estimate {
  Design design;
  bool firth = false;
  /// Under separation, these give the logits of the observations that the face leaves finite.
  Point point;
  Curvature curvature;
  Face face;
  std::optional<SeparatingCone> cone;  ///< under separation only
  Vector null_parameters;              ///< a safe start for refits

  bool separated() const { return cone.has_value(); }
  /// Without Firth's penalty.
  double log_likelihood() const { return point.sums.log_likelihood - point.penalty; }
};

/// Throws ConvergenceError unless the answer is proved: by a small step with a sound information
/// matrix, after setting aside any observations that a checked direction separates.
Estimate estimate(const ConditionedDesign& conditioned, bool firth);

}  // namespace oddsmith
