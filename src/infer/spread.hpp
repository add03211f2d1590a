#pragma once

#include <cstddef>
#include <vector>

#include "infer/fit_state.hpp"

namespace oddsmith {

/// With more rows than this, quartiles come from a fixed sample of about half as many.
inline constexpr std::size_t most_rows_for_quartiles = 100'000;

/// Of a binary model's deviance residuals. The extremes are always exact.
Quartiles residual_quartiles(const FitState& fit);

/// For each of these variables, which must be single numeric columns, the interquartile range; NaN
/// if that is 0 or the variable has only two values.
Vector interquartile_ranges(const FitState& fit, const std::vector<std::size_t>& variables);

}  // namespace oddsmith
