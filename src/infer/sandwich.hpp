#pragma once

#include <cstddef>
#include <string>

#include "oddsmith/options.hpp"
#include "solve/curvature.hpp"

namespace oddsmith {

bool wants_sandwich(const ModelOptions& options);
/// Empty if the model's own covariance is wanted.
std::string sandwich_description(const ModelOptions& options, const RowTally& tally);

/// A maximum of the likelihood, perhaps under restrictions.
struct Maximum {
  Span parameters;
  Span limit;
  const Curvature& curvature;
  std::size_t free_parameters;
};

/// The covariance of the working parameters, of the kind that the options ask for.
Matrix covariance_at(const Design& design, const ModelOptions& options, const Maximum& maximum);

}  // namespace oddsmith
