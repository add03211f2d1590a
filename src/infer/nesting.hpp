#pragma once

#include <cstddef>
#include <functional>

#include "design/design.hpp"

namespace oddsmith {

/// The combinations of the coefficients, one to a row, that are 0 exactly where the model lies in
/// the span of the chosen model columns. Aliased columns count with the span that they add.
Matrix outside_span(const Design& design, const std::function<bool(std::size_t column)>& chosen);

/// The coefficients of the kept columns that reproduce an aliased one.
Vector reproducing(const Design& design, std::size_t aliased_column);

}  // namespace oddsmith
