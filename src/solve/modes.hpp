#pragma once

#include <vector>

#include "solve/newton.hpp"

namespace oddsmith {

/// The likelihood has one maximum, but with few events Firth's penalty can give it several: one
/// that overlooks an outlying row, say, and one with much larger coefficients that fits it.
bool may_have_several_modes(const Objective& objective);

/// The highest of `found` and the maxima reached from these other starts.
Solution highest_mode(const Objective& objective, const NewtonSettings& settings, Solution found,
                      const std::vector<Vector>& starts);

/// From 0 to 16 times an estimate.
std::vector<Vector> multiples_of(Span parameters);

}  // namespace oddsmith
