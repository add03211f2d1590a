#include "solve/firth.hpp"

#include <algorithm>
#include <cmath>

#include "design/pass.hpp"
#include "likelihood/logits.hpp"
#include "solve/blocks.hpp"

namespace oddsmith {
namespace {

/// With Q the covariance of a row's predictors and W that of its class indicators, the row adds
/// half the derivative of tr(Q W) by each predictor. For class a that is p_a (c_a - sum_k p_k c_k)
/// / 2, where c_k = Q_kk - 2 (Q p)_k. For two classes it is the familiar h (1/2 - p).
class Adjustments {
 public:
  explicit Adjustments(std::size_t predictors) : values_(predictors), mean_(1) {}

  std::span<double* const> compute(const Tile& tile, const Probabilities& p,
                                   const PredictorCovariance::Rows& q) {
    const std::size_t rows = tile.rows();
    const std::size_t predictors = values_.all().size();
    double* mean = mean_[0];
    std::fill_n(mean, rows, 0.0);
    for (std::size_t a = 0; a < predictors; ++a) {
      double* c = values_[a];
      std::copy_n(q.between(a, a), rows, c);
      for (std::size_t b = 0; b < predictors; ++b)
        add_products(c, -2, q.between(a, b), p.of(b + 1), rows);
      add_products(mean, 1, c, p.of(a + 1), rows);
    }
    for (std::size_t a = 0; a < predictors; ++a) {
      double* out = values_[a];
      const double* share = p.of(a + 1);
      for (std::size_t i = 0; i < rows; ++i) out[i] = share[i] * (out[i] - mean[i]) / 2;
      if (!tile.variables.weight && !tile.variables.failures) continue;
      for (std::size_t i = 0; i < rows; ++i) out[i] *= tile.weight(i) * tile.trials(i);
    }
    return values_.all();
  }

 private:
  static void add_products(double* to, double factor, const double* a, const double* b,
                           std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) to[i] += factor * a[i] * b[i];
  }

  TileArrays<double> values_;
  TileArrays<double> mean_;
};

Matrix sum_adjustments(const Design& design, Span parameters, const Matrix& inverse,
                       std::size_t thinning) {
  const PredictorCovariance covariance(design, inverse);
  const Pass pass(design, {.row_cost = Costs(design).information_row, .thinning = thinning});
  const auto sum_piece = [&](std::size_t piece) {
    Matrix gradient(design.predictors(), design.slots());
    Probabilities probabilities(design, parameters);
    PredictorCovariance::Rows forms(covariance);
    Adjustments adjustments(design.predictors());
    pass.visit(piece, [&](const Tile& tile) {
      probabilities.compute(tile);
      forms.compute(tile);
      const auto by_predictor = adjustments.compute(tile, probabilities, forms);
      for (std::size_t a = 0; a < by_predictor.size(); ++a) {
        kernels::add_transposed_product(tile.x, by_predictor[a], gradient.row(a).data());
      }
    });
    return gradient;
  };
  return pass.reduce(sum_piece, add_matrix);
}

}  // namespace

Penalty firth_penalty(const Design& design, Span parameters, const Matrix& information,
                      std::size_t thinning) {
  const Cholesky factor(information);
  if (factor.weakest_pivot() == 0) return {-HUGE_VAL, Vector(parameters.size())};
  const Matrix gradient =
      over_all_rows<sum_adjustments, add_matrix>(design, parameters, factor.inverse(), thinning);
  return {factor.log_determinant() / 2, design.gather(gradient)};
}

}  // namespace oddsmith
