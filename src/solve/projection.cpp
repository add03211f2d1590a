#include "solve/projection.hpp"

#include <algorithm>
#include <cmath>

namespace oddsmith {

/// Removes v's part in the span of the active rows, and returns that part's coordinates in Q.
Vector Projection::orthogonalise(Vector& v) const {
  Vector coordinates(q_.size());
  // The second round makes even a tiny remainder orthogonal.
  for (int round = 0; round < 2; ++round) {
    for (std::size_t k = 0; k < q_.size(); ++k) {
      const double part = dot(q_[k], v);
      if (part != 0) add_scaled(v, -part, q_[k]);
      coordinates[k] += part;
    }
  }
  return coordinates;
}

Vector Projection::direction() const {
  Vector rest = target_;
  orthogonalise(rest);
  const double length = norm(rest);
  if (length <= 1e-13 * norm(target_)) return {};
  for (double& entry : rest) entry = std::abs(entry) < 1e-14 * length ? 0 : entry / length;
  return rest;
}

Vector Projection::best_weights() const {
  Vector weights(q_.size());
  for (std::size_t k = 0; k < q_.size(); ++k) weights[k] = -dot(q_[k], target_);
  for (std::size_t k = q_.size(); k-- > 0;) {
    weights[k] /= r_[k][k];
    add_scaled(weights, -weights[k], Span(r_[k]).first(k));
  }
  return weights;
}

void Projection::release(std::size_t position) {
  r_.erase(r_.begin() + position);
  weights_.erase(weights_.begin() + position);
  // Givens rotations make R triangular again.
  for (std::size_t k = position; k < r_.size(); ++k) {
    const double length = std::hypot(r_[k][k], r_[k][k + 1]);
    const double cosine = r_[k][k] / length;
    const double sine = r_[k][k + 1] / length;
    const auto rotate = [&](double& a, double& b) {
      const double first = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = first;
    };
    for (std::size_t j = k; j < r_.size(); ++j) rotate(r_[j][k], r_[j][k + 1]);
    for (std::size_t i = 0; i < target_.size(); ++i) rotate(q_[k][i], q_[k + 1][i]);
    r_[k].pop_back();
  }
  q_.pop_back();
}

bool Projection::respect(Span row) {
  Vector rest(row.begin(), row.end());
  Vector column = orthogonalise(rest);
  const double length = norm(rest);
  if (length < 1e-15 || dot(rest, target_) >= 0) return false;
  scale(rest, 1 / length);
  column.push_back(length);
  q_.push_back(std::move(rest));
  r_.push_back(std::move(column));
  weights_.push_back(0);

  for (;;) {
    const Vector best = best_weights();
    double share = 1;
    std::size_t blocking = best.size();
    for (std::size_t k = 0; k < best.size(); ++k) {
      if (best[k] >= 0) continue;
      const double reachable = weights_[k] / (weights_[k] - best[k]);
      if (reachable <= share) {
        share = reachable;
        blocking = k;
      }
    }
    for (std::size_t k = 0; k < best.size(); ++k) {
      weights_[k] = std::max(0.0, weights_[k] + share * (best[k] - weights_[k]));
    }
    if (blocking == best.size()) return true;
    release(blocking);
  }
}

}  // namespace oddsmith
