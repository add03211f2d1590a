#pragma once

#include <cstddef>

/// Input past these is refused before memory is spent on it. docs/formulas.md states them.
namespace oddsmith::limits {

/// In a formula, a condition or a hypothesis.
inline constexpr std::size_t formula_bytes = 200'000;
/// Brackets, calls and operators inside one another.
inline constexpr std::size_t formula_nesting = 100;
inline constexpr std::size_t terms = 5'000;
/// The variables of all the products formed while expanding, repeated ones included.
inline constexpr std::size_t expansion_work = 5'000'000;
/// Model columns, times the classes beyond the baseline.
inline constexpr std::size_t coefficients = 5'000;
inline constexpr std::size_t classes = 200;
inline constexpr std::size_t polynomial_degree = 25;
inline constexpr std::size_t spline_knots = 100;
/// In a text column of a partitioned table, whose labels travel with each request (docs/spark.md).
inline constexpr std::size_t partitioned_labels = 1'000'000;

}  // namespace oddsmith::limits
