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

  static Gathered in(std::size_t pieces) {
    return {std::vector<Vector>(pieces), std::vector<Vector>(pieces)};
  }

  void merge(Gathered& later) {
    std::ranges::move(later.values, std::back_inserter(values));
    std::ranges::move(later.frequencies, std::back_inserter(frequencies));
  }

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

double residual_at(const Tile& tile, std::size_t i, double logit, bool prior_weights) {
  const double weight = prior_weights ? tile.weight(i) : 1;
  return deviance_residual(weight * tile.observed(i, 1), weight * tile.observed(i, 0), logit);
}

struct Extremes {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;

  void add(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  static void merge(Extremes& left, const Extremes& right) {
    left = {std::min(left.min, right.min), std::max(left.max, right.max)};
  }
};

Extremes residual_extremes(const Design& design, Span parameters, Span limit, bool prior_weights) {
  const Pass pass(design, {});
  const auto of_piece = [&](std::size_t piece) {
    Extremes residuals;
    // Among single trials, the extremes are the event and the non-event that were least expected.
    std::array least_margin{HUGE_VAL, HUGE_VAL};
    Logits logits(design, parameters, limit);
    pass.visit(piece, [&](const Tile& tile) {
      const double* logit = logits.compute(tile)[1];
      if (tile.variables.failures || prior_weights) {
        for (std::size_t i = 0; i < tile.count; ++i) {
          residuals.add(residual_at(tile, i, logit[i], prior_weights));
        }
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
    if (least_margin[0] < 1e280) residuals.add(deviance_residual(0, 1, -least_margin[0]));
    if (least_margin[1] < 1e280) residuals.add(deviance_residual(1, 0, least_margin[1]));
    return residuals;
  };
  return pass.reduce(of_piece, Extremes::merge);
}

Gathered sample_residuals(const Design& design, Span parameters, Span limit, bool weighted,
                          bool prior_weights) {
  const Pass pass = sampling_pass(design);
  Gathered residuals = Gathered::in(pass.pieces());
  parallel_for(pass.pieces(), [&](std::size_t piece) {
    Logits logits(design, parameters, limit);
    pass.visit(piece, [&](const Tile& tile) {
      const double* logit = logits.compute(tile)[1];
      residuals.add(piece, tile, weighted,
                    [&](std::size_t i) { return residual_at(tile, i, logit[i], prior_weights); });
    });
  });
  return residuals;
}

std::vector<Gathered> sample_variables(const Design& design,
                                       const std::vector<std::size_t>& variables, bool weighted) {
  const Pass pass = sampling_pass(design);
  std::vector<Gathered> columns(variables.size(), Gathered::in(pass.pieces()));
  parallel_for(pass.pieces(), [&](std::size_t piece) {
    pass.visit(piece, [&](const Tile& tile) {
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const double* values =
            tile.variables.numbers[design.encoding().variables[variables[k]].position];
        columns[k].add(piece, tile, weighted, [values](std::size_t i) { return values[i]; });
      }
    });
  });
  return columns;
}

void merge_columns(std::vector<Gathered>& columns, std::vector<Gathered>& later) {
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k].merge(later[k]);
}

}  // namespace

Quartiles residual_quartiles(const FitState& fit) {
  const Design& design = fit.design();
  const Span parameters = fit.estimate.point.parameters;
  const Span limit = fit.estimate.face.limit;
  Quartiles result =
      over_all_rows<sample_residuals, &Gathered::merge>(
          design, parameters, limit, fit.options.weights.has_value(), fit.has_prior_weights())
          .quartiles();
  if (design.frame().tally().rows_used > most_rows_for_quartiles) {
    const Extremes extremes = over_all_rows<residual_extremes, Extremes::merge>(
        design, parameters, limit, fit.has_prior_weights());
    result.min = extremes.min;
    result.max = extremes.max;
  }
  return result;
}

Vector interquartile_ranges(const FitState& fit, const std::vector<std::size_t>& variables) {
  const Design variables_only(fit.design().frame(), 0);
  // A few variables at a time, so that a wide model needs no more memory than a narrow one.
  const std::size_t at_once = variables_only.frame().table().partitions ? 64 : 16;
  Vector ranges(variables.size(), undefined);
  for (std::size_t first = 0; first < variables.size(); first += at_once) {
    const auto some =
        std::span(variables).subspan(first, std::min(at_once, variables.size() - first));
    const std::vector<Gathered> columns = over_all_rows<sample_variables, merge_columns>(
        variables_only, {some.begin(), some.end()}, fit.options.weights.has_value());
    const auto settle = [&](std::size_t k) {
      const Quartiles q = columns[k].quartiles();
      const bool more_than_two = std::ranges::any_of(columns[k].values, [&](const Vector& piece) {
        return std::ranges::any_of(piece, [&](double x) { return x > q.min && x < q.max; });
      });
      if (more_than_two && q.q3 > q.q1) ranges[first + k] = q.q3 - q.q1;
    };
    if (columns.front().values.size() > 1) {
      parallel_for(columns.size(), settle);
    } else {
      for (std::size_t k = 0; k < columns.size(); ++k) settle(k);
    }
  }
  return ranges;
}

}  // namespace oddsmith
