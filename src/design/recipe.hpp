#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "design/transforms.hpp"
#include "formula/expression.hpp"
#include "oddsmith/options.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

/// A column that a recipe reads, as the training table had it.
struct Source {
  std::string name;
  ColumnType type = ColumnType::number;
};

/// How to compute a variable from a table's columns, with every learned constant frozen.
struct Recipe {
  /// One value per row. It is what stood inside factor(), poly(), ns() or offset(), with each
  /// scale() given its centre and scale as numbers.
  Expression expression;
  std::vector<Source> sources;
  LabelCase label_case = LabelCase::refuse;
  /// What turns that value into several columns, if anything does.
  std::variant<std::monostate, Powers, OrthogonalPolynomials, NaturalSpline, Contrasts> transform;
  /// In a prepared model, the raw columns from which the caller computed the source.
  std::vector<Source> origins;

  const std::vector<Source>& raw_columns() const { return origins.empty() ? sources : origins; }
  bool has_transform() const { return transform.index() > 0; }
  std::size_t columns() const;
  /// Writes the transform's column j at `out + j * stride`.
  void apply_transform(const double* x, std::size_t count, double* out, std::size_t stride) const;
};

/// The rows that frozen constants are learned from.
struct Training {
  const Table& table;
  LabelCase label_case = LabelCase::refuse;
  std::optional<std::size_t> frequencies;  ///< the field of frequency weights
};

/// The argument of factor() or as.factor(), or null if the expression is neither.
const Expression* factor_argument(const Expression& expression);

/// Learns the constants of scale(), mean() and sd(). `sources` is left for the caller to fill.
Recipe learn_recipe(Expression expression, const Training& training);
/// The same for a predictor, which may also be a call of poly() or ns().
Recipe learn_predictor(const Expression& expression, const Training& training);

}  // namespace oddsmith
