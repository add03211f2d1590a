#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace oddsmith {

/// A dense matrix, stored row by row.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns, double value = 0)
      : rows_(rows), columns_(columns), values_(rows * columns, value) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  bool empty() const { return values_.empty(); }

  double& operator()(std::size_t i, std::size_t j) { return values_[i * columns_ + j]; }
  double operator()(std::size_t i, std::size_t j) const { return values_[i * columns_ + j]; }

  std::span<double> row(std::size_t i) { return values().subspan(i * columns_, columns_); }
  std::span<const double> row(std::size_t i) const {
    return values().subspan(i * columns_, columns_);
  }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

  /// Appends a row, which must have `columns()` entries.
  void add_row(std::span<const double> entries) {
    values_.insert(values_.end(), entries.begin(), entries.end());
    ++rows_;
  }

  bool operator==(const Matrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<double> values_;
};

}  // namespace oddsmith
