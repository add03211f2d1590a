#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "oddsmith/matrix.hpp"
#include "oddsmith/sparse.hpp"
#include "oddsmith/table.hpp"

// Logistic regression on a ready matrix, for machine-learning libraries. Unlike `fit`, it always
// gives finite coefficients, and a probability for every row.

namespace oddsmith {

/// A view of numbers in either order.
struct DenseMatrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  Values first_column;
  std::size_t column_stride = 1;  ///< from one column to the next, in elements

  Values column(std::size_t index) const;
};

using Features = std::variant<DenseMatrix, SparseMatrix>;

struct ClassifierOptions {
  bool intercept = true;
  bool firth = false;
  /// One per row, or none. A weight counts as that many observations, and need not be whole.
  std::span<const double> weights;
};

/// Under separation, a classifier minimises the mean log loss plus half of this times the sum of
/// the squared slopes, each measured per standard deviation of its column.
inline constexpr double separation_ridge = 1e-6;

struct Classifier {
  /// A row for each class but the first: the intercept, or 0, and then a slope for each feature.
  /// An aliased feature's is 0.
  Matrix coefficients;
  /// Of those, row after row. NaN where the likelihood has no finite, unique maximum.
  Matrix covariance;
  std::vector<std::size_t> aliased;  ///< the features that are combinations of earlier ones
  bool separated = false;
  double log_likelihood = 0;  ///< its supremum, under separation
};

/// `classes` count from 0, and each must occur with a positive weight. Throws InputError or
/// ConvergenceError.
Classifier fit_classifier(const Features& x, std::span<const std::int32_t> classes,
                          const ClassifierOptions& options = {});

enum class Response { probability, log_probability, logit };

/// Writes, row after row, a number for each class; logits are against the first class, whose own
/// is left out. Throws InputError if a feature is not finite.
void respond(const Matrix& coefficients, const Features& x, Response response,
             std::span<double> out);

}  // namespace oddsmith
