#pragma once

#include <cstddef>

#include "design/design.hpp"

namespace oddsmith {

struct Penalty {
  double value = 0;
  Vector gradient;
};

/// Jeffreys' prior: half the log-determinant of the information, or minus infinity where that is
/// singular.
Penalty firth_penalty(const Design& design, Span parameters, const Matrix& information,
                      std::size_t thinning);

}  // namespace oddsmith
