#pragma once

#include <cstddef>
#include <vector>

#include "kernels/linear_algebra.hpp"

namespace oddsmith {

/// The active set of non-negative least squares: it keeps target + sum of weight * row as short as
/// weights of at least 0 can make it. That sum is the target's projection onto the directions that
/// no active row points against.
class Projection {
 public:
  explicit Projection(Span target) : target_(target.begin(), target.end()) {}

  /// The projection, scaled to unit length; nothing if it is zero.
  Vector direction() const;
  /// Takes in a unit row that points against the projection, and lets go of those no longer needed.
  /// Returns false if rounding makes that impossible.
  bool respect(Span row);

 private:
  Vector orthogonalise(Vector& v) const;
  Vector best_weights() const;
  void release(std::size_t position);

  Vector target_;
  Vector weights_;
  /// The active rows are Q R. Both are kept by column.
  std::vector<Vector> q_;
  std::vector<Vector> r_;
};

}  // namespace oddsmith
