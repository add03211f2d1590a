#include "solve/inequalities.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "likelihood/logits.hpp"
#include "oddsmith/error.hpp"
#include "solve/projection.hpp"

namespace oddsmith {

void Inequalities::add_unit(Span row, double shrinkage) {
  rows_.add_row(row);
  shrinkages_.push_back(shrinkage);
}

bool Inequalities::add(Vector row) {
  const double length = norm(row);
  if (length == 0) return false;
  scale(row, 1 / length);
  if (!known_.insert(row).second) return false;
  add_unit(row, std::min(1.0, 1 / length));
  return true;
}

double Inequalities::margin(std::size_t row, Span direction) const {
  const Span entries = rows_.row(row);
  double terms = 0;
  double length = 0;
  for (std::size_t j = 0; j < entries.size(); ++j) {
    terms += std::abs(entries[j] * direction[j]);
    length += std::abs(direction[j]);
  }
  if (length == 0) return 0;
  const double tolerance = movement_tolerance * (terms + length * (shrinkages_[row] + 1e-3));
  return dot(entries, direction) / tolerance;
}

std::vector<bool> Inequalities::moved_by(Span direction) const {
  std::vector<bool> moved(rows_.rows());
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = margin(i, direction) > 1;
  return moved;
}

// Lawson and Hanson's method projects the target onto the cone, taking in the worst row each time.
Vector Inequalities::towards(Span target) const {
  Projection projection(target);
  std::vector<bool> passed_over(rows_.rows());
  for (std::size_t round = 0; round < 1000 + 100 * dimension(); ++round) {
    report_progress("checking for separation");
    const Vector direction = projection.direction();
    if (direction.empty()) return {};
    const Vector products = product(rows_, direction);
    std::size_t worst = products.size();
    for (std::size_t i = 0; i < products.size(); ++i) {
      const double to_beat = worst < products.size() ? products[worst] : 0;
      if (products[i] < to_beat && !passed_over[i] && margin(i, direction) < -0.5) worst = i;
    }
    if (worst == products.size()) {
      return dot(direction, target) > 1e-12 * norm(target) ? direction : Vector();
    }
    passed_over[worst] = !projection.respect(rows_.row(worst));
  }
  throw ConvergenceError("Whether the outcomes are separated could not be decided.");
}

/// The direction whose smallest move of a strict row is largest; nothing if it cannot move them
/// all.
Vector Inequalities::central(const std::vector<bool>& strict) const {
  Inequalities lifted(dimension() + 1);
  for (std::size_t i = 0; i < rows_.rows(); ++i) {
    Vector row(rows_.row(i).begin(), rows_.row(i).end());
    const bool raised = i < strict.size() && strict[i];
    row.push_back(raised ? -shrinkages_[i] : 0);
    const double length = norm(row);
    scale(row, 1 / length);
    lifted.add_unit(row, shrinkages_[i] / length);
  }
  Vector up(dimension() + 1);
  up.back() = 1;
  Vector direction = lifted.towards(up);
  if (direction.empty()) return {};
  direction.pop_back();
  for (std::size_t i = 0; i < rows_.rows(); ++i) {
    if (margin(i, direction) <= (i < strict.size() && strict[i] ? 10 : -1)) return {};
  }
  return direction;
}

Vector Inequalities::widest(const Matrix& equalities) const {
  Inequalities all = *this;
  for (std::size_t i = 0; i < equalities.rows(); ++i) {
    for (const double sign : {1.0, -1.0}) {
      if (norm(equalities.row(i)) == 0) continue;
      all.add_unit(moved(Vector(dimension()), sign / norm(equalities.row(i)), equalities.row(i)),
                   1);
    }
  }
  std::vector<bool> strict(rows_.rows(), true);
  if (rows_.empty()) return Vector(dimension());
  if (Vector direction = all.central(strict); !direction.empty()) return direction;

  // Each round finds a direction that moves some of the rows that none before it did.
  Vector sum(dimension());
  strict.assign(rows_.rows(), false);
  for (bool gained = true; gained;) {
    Vector target(dimension());
    for (std::size_t i = 0; i < strict.size(); ++i) {
      if (!strict[i]) add_scaled(target, 1, rows_.row(i));
    }
    const Vector direction = all.towards(target);
    gained = false;
    for (std::size_t i = 0; i < strict.size() && !direction.empty(); ++i) {
      if (!strict[i] && margin(i, direction) > 10) strict[i] = gained = true;
    }
    if (gained) add_scaled(sum, 1, direction);
  }
  if (norm(sum) == 0) return sum;
  // A direction from the middle of the cone is likelier to hold for the rows not yet seen.
  const Vector direction = all.central(strict);
  return direction.empty() ? sum : direction;
}

Matrix Inequalities::unmoved_by(Span direction) const {
  const std::vector<bool> moved = moved_by(direction);
  Matrix unmoved(0, dimension());
  for (std::size_t i = 0; i < moved.size(); ++i) {
    if (!moved[i]) unmoved.add_row(rows_.row(i));
  }
  return unmoved;
}

Inequalities Inequalities::within(const Matrix& span) const {
  Inequalities result(span.rows());
  for (std::size_t i = 0; i < rows_.rows(); ++i) {
    Vector row = product(span, rows_.row(i));
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] = row[k] != 0 && std::abs(margin(i, span.row(k))) > 10 ? row[k] / shrinkages_[i] : 0;
    }
    result.add(std::move(row));
  }
  return result;
}

Matrix Inequalities::facets() const {
  const auto implied = [this](std::size_t row, const std::vector<std::size_t>& by) {
    Inequalities others(dimension());
    for (const std::size_t other : by) {
      if (other != row) others.add_unit(rows_.row(other), shrinkages_[other]);
    }
    const Vector escape = others.towards(moved(Vector(dimension()), -1, rows_.row(row)));
    return escape.empty() || margin(row, escape) > -1;
  };
  std::vector<std::size_t> needed;
  const auto prune = [&] {
    for (std::size_t k = needed.size(); k-- > 0;) {
      if (implied(needed[k], needed)) needed.erase(needed.begin() + k);
    }
  };
  for (std::size_t i = 0; i < rows_.rows(); ++i) {
    if (!implied(i, needed)) needed.push_back(i);
    if (needed.size() < 4 * dimension() + 40) continue;
    prune();
    if (needed.size() > 3 * dimension() + 20) return {};
  }
  prune();
  Matrix result(0, dimension());
  for (const std::size_t i : needed) result.add_row(rows_.row(i));
  return result;
}

}  // namespace oddsmith
