#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "oddsmith/matrix.hpp"

namespace oddsmith {

using Vector = std::vector<double>;
using Span = std::span<const double>;

double dot(Span a, Span b);
/// The dot product, or exactly 0 where its terms cancel to within rounding.
double dot_or_zero(Span a, Span b);
double norm(Span v);
double largest_magnitude(Span v);
/// to += factor * v
void add_scaled(std::span<double> to, double factor, Span v);
void scale(std::span<double> v, double factor);
/// v + factor * step
Vector moved(Span v, double factor, Span step);

void add_matrix(Matrix& to, const Matrix& a);
Matrix identity(std::size_t size);
Matrix transposed(const Matrix& a);
/// A B, A v and A' v
Matrix product(const Matrix& a, const Matrix& b);
Vector product(const Matrix& a, Span v);
Vector transposed_product(const Matrix& a, Span v);
/// A S A'
Matrix sandwich(const Matrix& a, const Matrix& s);

/// Rows of unit length that span the vectors v with A v = 0. A's rows must be of like size.
Matrix null_space(const Matrix& a);
/// The inverse of a square matrix of full rank.
Matrix inverse(const Matrix& a);
/// As many columns as A has rank, which are independent.
std::vector<std::size_t> pivot_columns(const Matrix& a);

/// The factor of a symmetric matrix that should be positive definite.
class Cholesky {
 public:
  Cholesky() = default;
  explicit Cholesky(Matrix symmetric);

  /// The smallest pivot, as a share of its column's norm; 0 if the matrix is not positive definite.
  double weakest_pivot() const { return weakest_pivot_; }
  double pivot(std::size_t column) const { return factor_(column, column); }
  double log_determinant() const;

  Vector solve(Span v) const;
  /// Solves for each row.
  Matrix solve(Matrix rows) const;
  Matrix inverse() const;

 private:
  Matrix factor_;
  double weakest_pivot_ = 0;
};

/// A column that lies close to the span of the sound columns before it.
struct WeakColumn {
  std::size_t column = 0;
  /// The combination of columns that leaves its residual. Its own entry is 1.
  Vector residual;
};

/// Goes through a cross-product matrix in order, and finds the columns whose residual's norm is at
/// most their entry of `floors`.
std::vector<WeakColumn> weak_columns(const Matrix& crossproduct, Span floors);

}  // namespace oddsmith
