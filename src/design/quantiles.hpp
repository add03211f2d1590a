#pragma once

#include <limits>
#include <span>
#include <vector>

#include "design/sample.hpp"

namespace oddsmith {

/// R's default (type 7) quantiles of the values from `low` to `high`, where a weight, which must be
/// whole, counts as that many copies. They are exact, and take a few passes in bounded memory. The
/// result is empty if there are no such values.
std::vector<double> quantiles(const Sample& sample, std::span<const double> shares,
                              double low = std::numeric_limits<double>::lowest(),
                              double high = std::numeric_limits<double>::max());

/// The same for values in memory. `weights` may be empty.
std::vector<double> quantiles(std::vector<double> values, std::span<const double> weights,
                              std::span<const double> shares);

}  // namespace oddsmith
