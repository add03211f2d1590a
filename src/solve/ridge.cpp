#include "solve/ridge.hpp"

#include <numeric>

#include "solve/newton.hpp"

namespace oddsmith {

Matrix ridge_estimate(const Design& given, double strength) {
  const std::size_t columns = given.columns().columns.size();
  Basis basis{given.basis().centres, given.basis().sizes, std::vector<std::size_t>(columns)};
  std::iota(basis.kept.begin(), basis.kept.end(), 0);

  // A column's sum of squares about its mean is its variance times the total weight.
  const Matrix products = sweep_crossproduct(given.with(basis)).information;
  Vector penalties;
  basis.kept.clear();
  for (std::size_t j = 0; j < columns; ++j) {
    const bool is_intercept = given.has_intercept() && j == 0;
    double squares = products(j, j);
    if (given.has_intercept()) squares -= products(j, 0) * products(j, 0) / products(0, 0);
    if (!is_intercept && squares <= 1e-12 * products(j, j)) continue;
    basis.kept.push_back(j);
    penalties.push_back(is_intercept ? 0 : strength * squares);
  }

  const Design design = given.with(basis);
  Objective objective{.design = &design};
  for (std::size_t j = 0; j < design.parameters(); ++j) {
    objective.ridge.push_back(penalties[j % design.width()]);
  }
  const Solution solution = maximise(objective, {objective.at(Vector(design.parameters()), true)},
                                     {.known_finite = true});
  if (!solution.converged) {
    throw ConvergenceError("The classes are separated, and the penalized fit did not converge.");
  }
  const Vector kept = basis.model_from_working(solution.point.parameters);
  Matrix coefficients(design.predictors(), columns);
  for (std::size_t j = 0; j < kept.size(); ++j) {
    coefficients(j / design.width(), basis.kept[j % design.width()]) = kept[j];
  }
  return coefficients;
}

}  // namespace oddsmith
