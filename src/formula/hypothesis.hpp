#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace oddsmith {

/// The sum of `coefficients[i]` times the i-th named coefficient equals `value`.
struct LinearEquation {
  std::string expression;  ///< the left side, with every coefficient moved there: "rank2 - rank3"
  std::vector<double> coefficients;
  double value = 0;
};

/// Reads `rank2 = rank3`, `smoke + 2*ui = 1`, `(a + b)/2 = 0` or a bare `a`, which means `a = 0`.
/// Names may hold any characters, and are written bare, where the longest wins, or in backticks.
/// Throws InputError with the place.
LinearEquation parse_equation(std::string_view text, std::span<const std::string> names);

}  // namespace oddsmith
