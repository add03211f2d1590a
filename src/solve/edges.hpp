#pragma once

#include "kernels/linear_algebra.hpp"

namespace oddsmith {

/// The unit directions of which every d with `facets` d >= 0 is a positive sum. The facets must
/// have unit length and full rank. It is empty if there are many more edges than dimensions.
Matrix edges_of(const Matrix& facets);

}  // namespace oddsmith
