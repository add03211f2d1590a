#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "design/design.hpp"

namespace oddsmith {

/// The non-zero entries of a row over the centred parameters.
using SparseRow = std::vector<std::pair<std::size_t, double>>;

/// Each observation asks of a separating direction d that its own class's logit does not fall
/// behind another's: a'd >= 0. This returns the worst `most` of those rows a, without repeats, that
/// `direction` moves the wrong way, or that it leaves unmoved although `probe` moves them.
std::vector<SparseRow> find_offenders(const Design& design, Span direction, Span probe,
                                      std::size_t most, std::size_t thinning);

}  // namespace oddsmith
