#pragma once

#include <cstddef>
#include <optional>

#include "solve/estimate.hpp"

namespace oddsmith {

/// Combinations of the model's coefficients, recast as independent working ones.
struct Combinations {
  /// `model_rows` holds one combination to a row.
  Combinations(const Estimate& estimate, const Matrix& model_rows);

  std::size_t rank() const { return rows.rows(); }

  /// Orthonormal once each column is divided by its range.
  Matrix rows;
  /// Each of `rows`, as a mix of those given. It turns their values into these rows' values.
  Matrix mix;
  /// The mixes of the given rows that vanish, and whose values must too.
  Matrix redundant;
};

/// The model refitted with some combinations of its coefficients fixed. Likelihood-ratio and score
/// tests and profile bounds all come from here. Each fit starts from the one before.
class Refit {
 public:
  Refit(const Estimate& estimate, const Matrix& model_rows);

  /// With the combinations at these values. Throws ConvergenceError.
  const Solution& at(Span values, Goal goal);
  /// After `at`: how fast the maximum grows with each value.
  Vector slopes() const;
  /// After `at` with Goal::estimate: the score test against the model that fixes only these rows.
  double score_statistic(const Matrix& still_fixed) const;
  /// The standard error that the first combination has where the refit sets out.
  double spread() const { return spread_; }

  /// The restricted model has a separation of its own, which is part of the full model's.
  const Face& face() const { return face_; }

 private:
  Start start_for(Span working_values);

  const Estimate& estimate_;
  Face face_;
  Combinations fixed_;
  Objective objective_;
  NewtonSettings settings_;
  std::optional<Solution> latest_;
  double spread_ = 0;
};

}  // namespace oddsmith
