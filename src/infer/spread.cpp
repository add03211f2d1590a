#include "infer/spread.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "design/pass.hpp"
#include "design/quantiles.hpp"
#include "likelihood/logits.hpp"

namespace oddsmith {
namespace {

Pass sampling_pass(const Design& design) {
  const std::size_t rows = design.frame().tally().rows_used;
  const std::size_t thinning =
      rows > most_rows_for_quartiles ? 2 * rows / most_rows_for_quartiles : 1;
  return {design, {.row_cost = 100 + Costs(design).score_row, .thinning = thinning, .run = 64}};
}

/// Values of the sampled rows, with their frequencies, piece by piece.
struct Gathered {
  std::vector<Vector> values;
  std::vector<Vector> frequencies;

  explicit Gathered(std::size_t pieces) : values(pieces), frequencies(pieces) {}

  template <class Value>
  void add(std::size_t piece, const Tile& tile, bool weighted, const Value& value_of) {
    for (std::size_t i = 0; i < tile.count; ++i) {
      if (tile.weight(i) == 0) continue;
      values[piece].push_back(value_of(i));
      if (weighted) frequencies[piece].push_back(tile.weight(i));
    }
  }

  Quartiles quartiles() const {
    Vector all;
    Vector weights;
    for (const Vector& piece : values) all.insert(all.end(), piece.begin(), piece.end());
    for (const Vector& piece : frequencies)
      weights.insert(weights.end(), piece.begin(), piece.end());
    const Vector q = quantiles(std::move(all), weights, std::array{0.0, 0.25, 0.5, 0.75, 1.0});
    return q.empty() ? Quartiles{} : Quartiles{q[0], q[1], q[2], q[3], q[4]};
  }
};

double residual_at(const Tile& tile, std::size_t i, double logit) {
  return deviance_residual(tile.observed(i, 1), tile.observed(i, 0), logit);
}

struct Extremes {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;

  void add(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
};

Extremes residual_extremes(const Estimate& estimate) {
  const Pass pass(estimate.design, {});
  const auto of_piece = [&](std::size_t piece) {
    Extremes residuals;
    // Among single trials, the extremes are the event and the non-event that were least expected.
    std::array least_margin{HUGE_VAL, HUGE_VAL};
    Logits logits(estimate.design, estimate.point.parameters, estimate.face.limit);
    pass.visit(piece, [&](const Tile& tile) {
      const double* logit = logits.compute(tile)[1];
      if (tile.variables.failures) {
        for (std::size_t i = 0; i < tile.count; ++i) residuals.add(residual_at(tile, i, logit[i]));
        return;
      }
      auto [non_event, event] = least_margin;
      for (std::size_t i = 0; i < tile.count; ++i) {
        const double outcome = tile.variables.outcome[i];
        event = std::min(event, logit[i] + (1 - outcome) * 1e300);
        non_event = std::min(non_event, outcome * 1e300 - logit[i]);
      }
      least_margin = {non_event, event};
    });
    if (least_margin[0] < 1e200) residuals.add(deviance_residual(0, 1, -least_margin[0]));
    if (least_margin[1] < 1e200) residuals.add(deviance_residual(1, 0, least_margin[1]));
    return residuals;
  };
  return pass.reduce(of_piece, [](Extremes& left, const Extremes& right) {
    left = {std::min(left.min, right.min), std::max(left.max, right.max)};
  });
}

}  // namespace

Quartiles residual_quartiles(const FitState& fit) {
  const Estimate& estimate = fit.estimate;
  const Pass pass = sampling_pass(estimate.design);
  Gathered residuals(pass.pieces());
  parallel_for(pass.pieces(), [&](std::size_t piece) {
    Logits logits(estimate.design, estimate.point.parameters, estimate.face.limit);
    pass.visit(piece, [&](const Tile& tile) {
      const double* logit = logits.compute(tile)[1];
      residuals.add(piece, tile, fit.options.weights.has_value(),
                    [&](std::size_t i) { return residual_at(tile, i, logit[i]); });
    });
  });
  Quartiles result = residuals.quartiles();
  if (estimate.design.frame().tally().rows_used > most_rows_for_quartiles) {
    const Extremes extremes = residual_extremes(estimate);
    result.min = extremes.min;
    result.max = extremes.max;
  }
  return result;
}

Vector interquartile_ranges(const FitState& fit, const std::vector<std::size_t>& variables) {
  // A few variables at a time, so that a wide model needs no more memory than a narrow one.
  constexpr std::size_t at_once = 16;
  const Design variables_only(fit.design().frame(), 0);
  const Pass pass = sampling_pass(variables_only);
  Vector ranges(variables.size(), undefined);
  for (std::size_t first = 0; first < variables.size(); first += at_once) {
    std::vector<Gathered> columns(std::min(at_once, variables.size() - first),
                                  Gathered(pass.pieces()));
    parallel_for(pass.pieces(), [&](std::size_t piece) {
      pass.visit(piece, [&](const Tile& tile) {
        for (std::size_t k = 0; k < columns.size(); ++k) {
          const Variable& variable = fit.design().encoding().variables[variables[first + k]];
          const double* values = tile.variables.numbers[variable.position];
          columns[k].add(piece, tile, fit.options.weights.has_value(),
                         [values](std::size_t i) { return values[i]; });
        }
      });
    });
    const auto settle = [&](std::size_t k) {
      const Quartiles q = columns[k].quartiles();
      const bool more_than_two = std::ranges::any_of(columns[k].values, [&](const Vector& piece) {
        return std::ranges::any_of(piece, [&](double x) { return x > q.min && x < q.max; });
      });
      if (more_than_two && q.q3 > q.q1) ranges[first + k] = q.q3 - q.q1;
    };
    if (pass.pieces() > 1) {
      parallel_for(columns.size(), settle);
    } else {
      for (std::size_t k = 0; k < columns.size(); ++k) settle(k);
    }
  }
  return ranges;
}

}  // namespace oddsmith
