#include "oddsmith/classifier.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "infer/fit_state.hpp"
#include "solve/ridge.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

/// The features come first, so that a model column's index follows from its feature's.
Table table_of(const Features& x, std::span<const std::int32_t> classes,
               std::span<const double> weights) {
  const auto [rows, features] =
      std::visit([](const auto& matrix) { return std::pair(matrix.rows, matrix.columns); }, x);
  if (classes.size() != rows || (!weights.empty() && weights.size() != rows)) {
    throw InputError("Each row of the features needs one class and, if any has, one weight.");
  }
  if (features >= limits::coefficients) {
    throw InputError(fmt::format("There are {}, and a model may have at most {} coefficients.",
                                 counted(features, "feature"), count_text(limits::coefficients)));
  }
  const auto* dense = std::get_if<DenseMatrix>(&x);
  const auto sparse = std::make_shared<std::vector<SparseColumn>>();
  if (!dense) *sparse = columns_of(std::get<SparseMatrix>(x));
  std::vector<Field> fields;
  Batch batch{.rows = rows, .owner = sparse};
  for (std::size_t j = 0; j < features; ++j) {
    fields.push_back({.name = fmt::format("x{}", j), .sparse = dense == nullptr});
    batch.columns.push_back(dense ? dense->column(j) : (*sparse)[j].values());
  }
  fields.push_back({.name = "y"});
  batch.columns.push_back({.data = classes.data(), .storage = Storage::int32});
  if (!weights.empty()) {
    fields.push_back({.name = "weight"});
    batch.columns.push_back({.data = weights.data()});
  }
  Table table(std::move(fields));
  table.append(std::move(batch));
  return table;
}

}  // namespace

Values DenseMatrix::column(std::size_t index) const {
  Values values = first_column;
  values.data =
      static_cast<const char*>(values.data) + index * column_stride * storage_size(values.storage);
  return values;
}

Classifier fit_classifier(const Features& x, std::span<const std::int32_t> classes,
                          const ClassifierOptions& options) {
  ModelOptions model{.firth = options.firth, .whole_weights = false};
  if (!options.weights.empty()) model.weights = "weight";
  if (std::ranges::any_of(classes, [](std::int32_t index) { return index > 1; })) {
    model.family = Family::multinomial;
  }
  const FitState fit = fit_model(options.intercept ? "y ~ ." : "y ~ 0 + .",
                                 table_of(x, classes, options.weights), model);
  if (!fit.facts.missing.empty()) {
    throw InputError(fmt::format("{} is NaN in {}.", quote(fit.facts.missing[0].name),
                                 counted(fit.facts.missing[0].count, "row")));
  }

  const Design& design = fit.design();
  const std::size_t skipped = options.intercept ? 0 : 1;
  const std::size_t width = design.columns().columns.size() + skipped;
  const std::size_t size = design.predictors() * width;
  Classifier result{.coefficients = Matrix(design.predictors(), width),
                    .covariance = Matrix(size, size, undefined),
                    .separated = fit.facts.separated,
                    .log_likelihood = fit.deviances.log_likelihood};
  std::vector<std::size_t> places(fit.parameters());
  for (std::size_t j = 0; j < places.size(); ++j) {
    places[j] = j / design.width() * width + skipped + design.basis().kept[j % design.width()];
  }
  for (std::size_t j = 0; j < places.size(); ++j) {
    result.coefficients.values()[places[j]] = fit.coefficients[j];
    for (std::size_t k = 0; k < places.size(); ++k) {
      result.covariance(places[j], places[k]) = fit.covariance(j, k);
    }
  }
  for (const auto& entry : design.basis().aliased) {
    result.aliased.push_back(entry.first + skipped - 1);
  }
  if (result.separated) {
    const Matrix penalized = ridge_estimate(design, separation_ridge);
    for (std::size_t k = 0; k < penalized.rows(); ++k) {
      std::ranges::copy(penalized.row(k), result.coefficients.row(k).begin() + skipped);
    }
  }
  return result;
}

}  // namespace oddsmith
