#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "formula/expression.hpp"
#include "oddsmith/options.hpp"
#include "oddsmith/table.hpp"

namespace oddsmith {

/// Some consecutive rows of a batch.
struct Rows {
  static constexpr std::size_t most = 1024;

  const Batch& batch;
  std::size_t first = 0;
  std::size_t count = 0;
};

struct BindingRules {
  LabelCase label_case = LabelCase::refuse;
  /// New rows need not hold the labels that an expression names, and may hold numbers as labels.
  bool new_rows = false;
};

/// An expression bound to a table's columns. It is immutable, so threads can share it.
struct Program {
  /// Gives NaN where a value is missing, and a category's codes as numbers. The result points into
  /// a column or at `scratch`, which must hold `scratch_blocks * Rows::most` values.
  std::function<const double*(const Rows& rows, double* scratch)> run;
  std::size_t scratch_blocks = 1;
  ColumnType type = ColumnType::number;
  std::optional<std::size_t> column;  ///< the field, if the expression is just that column
  std::vector<std::size_t> sources;   ///< the distinct fields that it reads

  /// The rest does not travel, and is compiled again.
  auto members() { return std::tie(column); }
};

/// Throws InputError with the place, for an unknown column or function or a misuse of text.
Program compile(const Expression& expression, const Table& table, const BindingRules& rules = {});

/// The same, but refuses text.
Program compile_numbers(const Expression& expression, const Table& table,
                        const BindingRules& rules = {});
/// Reads one field.
Program column_program(const Table& table, std::size_t field);

/// The finite value of an expression without columns.
double constant_of(const Expression& expression);
/// The values of a constant, of `c(...)` or of a range such as `1:3`.
std::vector<double> constants_of(const Expression& expression);

}  // namespace oddsmith
