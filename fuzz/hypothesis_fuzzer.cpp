#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "formula/hypothesis.hpp"
#include "oddsmith/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::vector<std::string> names{
      "(Intercept)", "a", "b", "a:b", "g35-44", "drug+", "poly(x, 2)1", "2:a", "`c d`", "나이"};
  oddsmith::LinearEquation equation;
  try {
    equation = oddsmith::parse_equation({reinterpret_cast<const char*>(data), size}, names);
  } catch (const oddsmith::InputError&) {
    return 0;
  }
  const auto& multiples = equation.coefficients;
  const bool finite = std::ranges::all_of(multiples, [](double x) { return std::isfinite(x); });
  const bool empty = std::ranges::all_of(multiples, [](double x) { return x == 0; });
  if (!finite || empty || !std::isfinite(equation.value)) std::abort();
  return 0;
}
