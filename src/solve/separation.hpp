#pragma once

#include <cstddef>

#include <vector>

#include "design/design.hpp"
#include "solve/inequalities.hpp"

namespace oddsmith {

/// Where the likelihood's supremum lies. Directions are in centred coordinates.
struct Face {
  /// Going along this without end predicts every observation that can be predicted perfectly. It is
  /// empty if there is none.
  Vector limit;
  /// Rows that span the directions on which the other observations have nothing to say.
  Matrix flat;

  /// Whether a combination of the centred parameters has a finite estimate.
  bool determines(Span combination) const;
  /// Working parameters that can be held to remove the flat directions.
  std::vector<std::size_t> held(const Design& design) const;
};

/// The directions, within some subspace, along which no observation gets less likely. Questions are
/// put to a working set of rows, and each answer is checked against all rows, which adds any that
/// contradict it.
class SeparatingCone {
 public:
  /// Within the span of the chosen centred parameters.
  SeparatingCone(Design design, const std::vector<bool>& chosen);

  /// Finds the widest direction, and from then on works within the flat directions, which hold the
  /// whole cone.
  Face narrow();
  /// The face of the model in which the combinations in the rows of `fixed` cannot change.
  Face face_fixing(const Matrix& fixed);
  /// Whether some direction of the cone raises this combination.
  bool can_raise(Span combination);
  /// The directions of which all others are positive sums; nothing if they are very many.
  Matrix edges();

 private:
  struct LocalFace {
    Vector limit;
    Matrix flat;
  };

  LocalFace widest(const Matrix& equalities);
  Face centred(const LocalFace& face) const;
  Vector local(Span combination) const;
  /// Returns false, after adding rows to the working set, if the data contradict the direction or
  /// say something of the flat directions in rows that it leaves unmoved.
  bool holds(Span direction, const Matrix& flat, std::size_t thinning = 1);

  Design design_;
  Matrix span_;  ///< the subspace: one centred direction for each local coordinate
  Inequalities known_;
  /// Checked directions of the narrowed cone. One often settles the signs of many coefficients.
  std::vector<Vector> witnesses_;
};

/// A mix of some rows, with factors so arbitrary that it is orthogonal only to what they all are.
Vector generic_mix(const Matrix& rows);
double generic_factor(std::size_t index);

}  // namespace oddsmith
