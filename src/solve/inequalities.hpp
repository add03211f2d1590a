#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "kernels/linear_algebra.hpp"

namespace oddsmith {

/// The cone of directions d with a'd >= 0 for each of some rows a. Coordinates must be scaled so
/// that an ordinary entry is about 1.
class Inequalities {
 public:
  explicit Inequalities(std::size_t dimension) : rows_(0, dimension) {}

  /// Returns whether the row is new and not zero.
  bool add(Vector row);
  std::size_t dimension() const { return rows_.columns(); }
  /// Of unit length.
  const Matrix& rows() const { return rows_; }

  /// A unit direction of the cone with `target`'d > 0, or nothing if there is none.
  Vector towards(Span target) const;
  /// A direction that moves every row that any direction of the cone moves, or all zeros. With
  /// `equalities`, only directions with e'd = 0 for each of their rows e count.
  Vector widest(const Matrix& equalities) const;
  /// The rows that a direction does not move.
  Matrix unmoved_by(Span direction) const;
  /// The same cone within the span of some rows, in their coordinates.
  Inequalities within(const Matrix& span) const;
  /// The rows that the others do not imply; nothing if they are many more than the dimension.
  Matrix facets() const;

 private:
  /// a'd, as a multiple of what rounding alone could account for.
  double margin(std::size_t row, Span direction) const;
  std::vector<bool> moved_by(Span direction) const;
  Vector central(const std::vector<bool>& strict) const;
  void add_unit(Span row, double shrinkage);

  Matrix rows_;
  Vector shrinkages_;  ///< what each row was multiplied by to reach unit length
  std::set<Vector> known_;
};

}  // namespace oddsmith
