#include "kernels/links.hpp"
#include "likelihood/likelihood.hpp"

namespace oddsmith {
namespace {

class Multinomial final : public Likelihood {
 public:
  explicit Multinomial(std::size_t classes)
      : probabilities_(classes), complements_(classes), residuals_(classes) {}

  double evaluate(const Tile& tile, std::span<double* const> logits) override {
    return kernels::multinomial_likelihood(
        {tile.rows(), logits, tile.variables.outcome, tile.variables.weight}, probabilities_.all(),
        complements_.all(), residuals_.all());
  }

  const double* residuals(std::size_t predictor) override { return residuals_[predictor + 1]; }

  const double* curvatures(const Tile& tile, std::size_t a, std::size_t b) override {
    const std::size_t rows = tile.rows();
    const double* first = probabilities_[a + 1];
    const double* second = a == b ? complements_[a + 1] : probabilities_[b + 1];
    const double sign = a == b ? 1 : -1;
    double* out = curvatures_[0];
    for (std::size_t i = 0; i < rows; ++i) out[i] = sign * first[i] * second[i];
    if (const double* weights = tile.variables.weight) {
      for (std::size_t i = 0; i < rows; ++i) out[i] *= weights[i];
    }
    return out;
  }

 private:
  TileArrays<double> probabilities_;
  TileArrays<double> complements_;
  TileArrays<double> residuals_;
  TileArrays<double> curvatures_{1};
};

}  // namespace

std::unique_ptr<Likelihood> multinomial_likelihood(std::size_t classes) {
  return std::make_unique<Multinomial>(classes);
}

}  // namespace oddsmith
