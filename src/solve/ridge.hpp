#pragma once

#include "design/design.hpp"

namespace oddsmith {

/// The coefficients that minimise the mean loss plus `strength` / 2 times the sum of the squared
/// slopes, each per weighted standard deviation of its column, or without an intercept per root
/// mean square. There is a row for each predictor and an entry for every model column, since the
/// penalty settles aliased ones too.
Matrix ridge_estimate(const Design& given, double strength);

}  // namespace oddsmith
