#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <vector>

#include "oddsmith/matrix.hpp"

namespace oddsmith {

// Each of these turns one value per row into several columns. `apply` writes column j, of `count`
// values, at `out + j * stride`.

/// `poly(x, degree, raw = TRUE)`
struct Powers {
  std::size_t degree = 1;

  std::size_t columns() const { return degree; }
  void apply(const double* x, std::size_t count, double* out, std::size_t stride) const;
};

/// `poly(x, degree)`. Column j, from 1, is q[j], where q[-1] = 0, q[0] = 1 / norms[0] and
/// q[j + 1] = ((x - centers[j]) q[j] - norms[j] q[j - 1]) / norms[j + 1].
struct OrthogonalPolynomials {
  std::vector<double> centers;
  std::vector<double> norms;  ///< one more than the centres

  std::size_t columns() const { return centers.size(); }
  void apply(const double* x, std::size_t count, double* out, std::size_t stride) const;
};

/// A category's code, from 0, picks a row of the matrix.
struct Contrasts {
  Matrix by_level;

  std::size_t columns() const { return by_level.columns(); }
  void apply(const double* x, std::size_t count, double* out, std::size_t stride) const;
};

/// `ns(x)`, with the basis that R's splines package chooses.
class NaturalSpline {
 public:
  /// The coefficients of 1, t, t^2 and t^3.
  using Cubic = std::array<double, 4>;
  /// From `start` to the next segment's, each column is a cubic in t = (x - start) / width. The
  /// first and the last segment are the straight lines beyond the boundaries.
  struct Segment {
    double start = 0;
    double width = 1;
    std::vector<Cubic> columns;
  };

  NaturalSpline() = default;
  /// The knots ascend, and the first and the last, which are the boundaries, are not repeated.
  NaturalSpline(std::vector<double> knots, bool intercept);
  static bool valid_knots(const std::vector<double>& knots);

  const std::vector<double>& knots() const { return knots_; }
  bool intercept() const { return intercept_; }
  const std::vector<Segment>& segments() const { return segments_; }
  auto members() { return std::tie(knots_, intercept_, segments_); }

  std::size_t columns() const { return knots_.size() - (intercept_ ? 0 : 1); }
  void apply(const double* x, std::size_t count, double* out, std::size_t stride) const;

 private:
  std::vector<double> knots_;
  bool intercept_ = false;
  std::vector<Segment> segments_;
};

}  // namespace oddsmith
