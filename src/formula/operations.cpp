#include "formula/operations.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "base/fill.hpp"
#include "formula/place.hpp"

namespace oddsmith {
namespace {

constexpr double not_available = std::numeric_limits<double>::quiet_NaN();

template <class Function>
constexpr Operation unary(std::string_view name, Function /*function*/,
                          ColumnType result = ColumnType::number) {
  return {name, 1, result, [](const double* x, const double*, std::size_t count, double* out) {
            fill_rows(out, count, [x](std::size_t i) { return Function{}(x[i]); });
          }};
}

template <class Function>
constexpr Operation binary(std::string_view name, Function /*function*/,
                           ColumnType result = ColumnType::number) {
  return {name, 2, result, [](const double* x, const double* y, std::size_t count, double* out) {
            fill_rows(out, count, [x, y](std::size_t i) { return Function{}(x[i], y[i]); });
          }};
}

/// An operation whose result is missing wherever an argument is.
template <class Function>
constexpr Operation strict(std::string_view name, Function /*function*/,
                           ColumnType result = ColumnType::boolean) {
  const auto guarded = [](double x, double y) {
    return std::isunordered(x, y) ? not_available : static_cast<double>(Function{}(x, y));
  };
  return binary(name, guarded, result);
}

bool is_true(double x) { return x != 0 && !std::isnan(x); }

double both(double x, double y) {
  if (x == 0 || y == 0) return 0;
  return std::isunordered(x, y) ? not_available : 1;
}

double either(double x, double y) {
  if (is_true(x) || is_true(y)) return 1;
  return std::isunordered(x, y) ? not_available : 0;
}

double negated(double x) { return std::isnan(x) ? x : static_cast<double>(x == 0); }

/// It has the sign of the divisor.
double modulo(double x, double y) {
  const double rest = std::fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

/// Exact powers of the common bases give whole numbers, as in R.
double logarithm(double x, double base) {
  if (base == 10) return std::log10(x);
  return base == 2 ? std::log2(x) : std::log(x) / std::log(base);
}

constexpr std::array operations{
    unary("+", [](double x) { return x; }),
    unary("-", std::negate<>()),
    unary(
        "!", [](double x) { return negated(x); }, ColumnType::boolean),
    unary("abs", [](double x) { return std::abs(x); }),
    unary("as.numeric", [](double x) { return x; }),
    unary("ceiling", [](double x) { return std::ceil(x); }),
    unary("exp", [](double x) { return std::exp(x); }),
    unary("floor", [](double x) { return std::floor(x); }),
    unary(
        "is.na", [](double x) { return std::isnan(x) ? 1.0 : 0.0; }, ColumnType::boolean),
    unary("log", [](double x) { return std::log(x); }),
    unary("log10", [](double x) { return std::log10(x); }),
    unary("log1p", [](double x) { return std::log1p(x); }),
    unary("log2", [](double x) { return std::log2(x); }),
    unary("sqrt", [](double x) { return std::sqrt(x); }),
    binary("+", std::plus<>()),
    binary("-", std::minus<>()),
    binary("*", std::multiplies<>()),
    binary("/", std::divides<>()),
    binary("^", [](double x, double y) { return y == 2 ? x * x : std::pow(x, y); }),
    binary("%%", [](double x, double y) { return modulo(x, y); }),
    binary("%/%", [](double x, double y) { return std::round((x - modulo(x, y)) / y); }),
    binary(
        "&", [](double x, double y) { return both(x, y); }, ColumnType::boolean),
    binary(
        "|", [](double x, double y) { return either(x, y); }, ColumnType::boolean),
    binary("log", [](double x, double y) { return logarithm(x, y); }),
    strict(
        "pmax", [](double x, double y) { return x < y ? y : x; }, ColumnType::number),
    strict(
        "pmin", [](double x, double y) { return x < y ? x : y; }, ColumnType::number),
    strict("==", std::equal_to<>()),
    strict("!=", std::not_equal_to<>()),
    strict("<", std::less<>()),
    strict("<=", std::less_equal<>()),
    strict(">", std::greater<>()),
    strict(">=", std::greater_equal<>()),
};

}  // namespace

const Operation* find_operation(std::string_view name, std::size_t arity) {
  for (const Operation& operation : operations) {
    if (operation.name == name && operation.arity == arity) return &operation;
  }
  return nullptr;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Operation& operation : operations) {
    const bool first = operation.arity == 1 || find_operation(operation.name, 1) == nullptr;
    if (first && name_length(operation.name) > 0) names.emplace_back(operation.name);
  }
  return names;
}

}  // namespace oddsmith
