#pragma once

#include <memory>
#include <string>
#include <vector>

#include "design/design.hpp"
#include "oddsmith/results.hpp"

namespace oddsmith {

struct FitState;

/// What scoring needs of a fit. It is kept in the working basis, where no digits are lost.
struct ModelState {
  std::shared_ptr<const Encoding> encoding;
  ModelFacts facts;
  Basis basis;
  Vector parameters;  ///< with any shift for a prevalence
  Matrix covariance;
  /// Under separation: the centred directions of which every separating one is a positive sum.
  Matrix edges;
  /// For people and other programs; scoring does not use them.
  std::vector<std::string> names;
  Vector coefficients;

  Design design_for(const Frame& frame) const;
};

ModelState model_of(const FitState& fit);

}  // namespace oddsmith
