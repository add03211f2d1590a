#include "kernels/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "kernels/products.hpp"

namespace oddsmith {
namespace {

// Eigen stores by column, so it sees each Matrix transposed. One layout keeps the build short.
Eigen::Map<Eigen::MatrixXd> flipped(Matrix& a) {
  return {a.values().data(), static_cast<Eigen::Index>(a.columns()),
          static_cast<Eigen::Index>(a.rows())};
}

Eigen::Map<const Eigen::MatrixXd> flipped(const Matrix& a) {
  return {a.values().data(), static_cast<Eigen::Index>(a.columns()),
          static_cast<Eigen::Index>(a.rows())};
}

Eigen::FullPivLU<Eigen::MatrixXd> eliminate(const Matrix& a) {
  Eigen::FullPivLU<Eigen::MatrixXd> lu(Eigen::MatrixXd(flipped(a).transpose()));
  lu.setThreshold(1e-11);
  return lu;
}

/// Calls `work(first, count)` on bands of rows, in parallel when there are many.
template <class Work>
void for_each_band(std::size_t rows, const Work& work) {
  constexpr std::size_t band = 64;
  parallel_for((rows + band - 1) / band,
               [&](std::size_t index) { work(index * band, std::min(band, rows - index * band)); });
}

/// Solves L L' x = b for each column b, with the trailing part of L that fits their length.
void solve_columns(const Matrix& factor, const Eigen::Ref<Eigen::MatrixXd>& columns) {
  const auto lower = flipped(factor).bottomRightCorner(columns.rows(), columns.rows());
  lower.triangularView<Eigen::Lower>().solveInPlace(columns);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
}

}  // namespace

double dot(Span a, Span b) { return kernels::dot(a.data(), b.data(), a.size()); }

double dot_or_zero(Span a, Span b) {
  double size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) size += std::abs(a[i] * b[i]);
  const double sum = dot(a, b);
  return std::abs(sum) <= 1e-11 * size ? 0 : sum;
}

double norm(Span v) { return std::sqrt(dot(v, v)); }

double largest_magnitude(Span v) {
  double largest = 0;
  for (const double entry : v) largest = std::max(largest, std::abs(entry));
  return largest;
}

void add_scaled(std::span<double> to, double factor, Span v) {
  for (std::size_t i = 0; i < v.size(); ++i) to[i] += factor * v[i];
}

void scale(std::span<double> v, double factor) {
  for (double& entry : v) entry *= factor;
}

Vector moved(Span v, double factor, Span step) {
  Vector result(v.begin(), v.end());
  add_scaled(result, factor, step);
  return result;
}

void add_matrix(Matrix& to, const Matrix& a) { add_scaled(to.values(), 1, a.values()); }

Matrix identity(std::size_t size) {
  Matrix result(size, size);
  for (std::size_t i = 0; i < size; ++i) result(i, i) = 1;
  return result;
}

Matrix transposed(const Matrix& a) {
  Matrix result(a.columns(), a.rows());
  flipped(result) = flipped(a).transpose();
  return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.columns());
  if (a.empty() || b.empty()) return result;
  for_each_band(a.rows(), [&](std::size_t first, std::size_t count) {
    flipped(result).middleCols(first, count).noalias() =
        flipped(b) * flipped(a).middleCols(first, count);
  });
  return result;
}

Vector product(const Matrix& a, Span v) {
  Vector result(a.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) result[i] = dot(a.row(i), v);
  return result;
}

Vector transposed_product(const Matrix& a, Span v) {
  Vector result(a.columns());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    if (v[i] != 0) add_scaled(result, v[i], a.row(i));
  }
  return result;
}

Matrix sandwich(const Matrix& a, const Matrix& s) { return product(product(a, s), transposed(a)); }

Matrix null_space(const Matrix& a) {
  if (a.empty()) return identity(a.columns());
  const auto lu = eliminate(a);
  Matrix result(lu.dimensionOfKernel(), a.columns());
  if (result.empty()) return result;
  flipped(result) = Eigen::MatrixXd(lu.kernel());
  for (std::size_t i = 0; i < result.rows(); ++i) {
    scale(result.row(i), 1 / norm(result.row(i)));
    for (double& entry : result.row(i)) {
      if (std::abs(entry) < 1e-10) entry = 0;
    }
  }
  return result;
}

Matrix inverse(const Matrix& a) {
  Matrix result(a.rows(), a.rows());
  flipped(result) = Eigen::MatrixXd(eliminate(a).inverse()).transpose();
  return result;
}

std::vector<std::size_t> pivot_columns(const Matrix& a) {
  if (a.empty()) return {};
  const auto lu = eliminate(a);
  const int* order = lu.permutationQ().indices().data();
  return {order, order + lu.rank()};
}

Cholesky::Cholesky(Matrix symmetric) : factor_(std::move(symmetric)) {
  Vector diagonal(factor_.rows());
  for (std::size_t j = 0; j < diagonal.size(); ++j) diagonal[j] = factor_(j, j);
  Eigen::Ref<Eigen::MatrixXd> storage = flipped(factor_);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> in_place(storage);
  if (in_place.info() != Eigen::Success) return;
  weakest_pivot_ = 1;
  for (std::size_t j = 0; j < diagonal.size(); ++j) {
    const double share = pivot(j) / std::sqrt(diagonal[j]);
    weakest_pivot_ = std::isnan(share) ? 0 : std::min(weakest_pivot_, share);
  }
}

double Cholesky::log_determinant() const {
  double sum = 0;
  for (std::size_t j = 0; j < factor_.rows(); ++j) sum += std::log(pivot(j));
  return 2 * sum;
}

Vector Cholesky::solve(Span v) const {
  // Row j of `factor_` holds column j of L, from the diagonal on.
  Vector x(v.begin(), v.end());
  const std::span<double> all(x);
  for (std::size_t j = 0; j < x.size(); ++j) {
    x[j] /= pivot(j);
    add_scaled(all.subspan(j + 1), -x[j], factor_.row(j).subspan(j + 1));
  }
  for (std::size_t j = x.size(); j-- > 0;) {
    x[j] = (x[j] - dot(all.subspan(j + 1), factor_.row(j).subspan(j + 1))) / pivot(j);
  }
  return x;
}

Matrix Cholesky::solve(Matrix rows) const {
  if (rows.empty()) return rows;
  for_each_band(rows.rows(), [&](std::size_t first, std::size_t count) {
    solve_columns(factor_, flipped(rows).middleCols(first, count));
  });
  return rows;
}

Matrix Cholesky::inverse() const {
  const std::size_t size = factor_.rows();
  Matrix result = identity(size);
  // One triangle of the inverse needs only the trailing part of the factor.
  for_each_band(size, [&](std::size_t first, std::size_t count) {
    solve_columns(factor_, flipped(result).block(first, first, size - first, count));
  });
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) result(i, j) = result(j, i);
  }
  return result;
}

std::vector<WeakColumn> weak_columns(const Matrix& crossproduct, Span floors) {
  const std::size_t size = crossproduct.rows();
  std::vector<WeakColumn> weak;
  std::vector<std::size_t> sound;
  Matrix factor(size, size);  // of the sound columns alone
  for (std::size_t j = 0; j < size; ++j) {
    const std::size_t count = sound.size();
    const std::span<double> row = factor.row(count).first(count);
    for (std::size_t k = 0; k < count; ++k) {
      row[k] = (crossproduct(j, sound[k]) - dot(row.first(k), factor.row(k))) / factor(k, k);
    }
    const double remainder = crossproduct(j, j) - dot(row, row);
    if (remainder > floors[j] * floors[j]) {
      factor(count, count) = std::sqrt(remainder);
      sound.push_back(j);
      continue;
    }
    Vector residual(size);
    residual[j] = 1;
    for (std::size_t k = count; k-- > 0;) {
      residual[sound[k]] = -row[k] / factor(k, k);
      if (row[k] != 0) add_scaled(row.first(k), residual[sound[k]], factor.row(k).first(k));
    }
    weak.push_back({j, std::move(residual)});
  }
  return weak;
}

}  // namespace oddsmith
