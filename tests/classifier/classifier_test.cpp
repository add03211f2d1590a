#include "oddsmith/classifier.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include "base/parallel.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/runtime.hpp"

namespace oddsmith {
namespace {

/// One matrix in both forms. Its first column is full, its rows are ragged, and its last tile
/// short.
struct Twins {
  static constexpr std::size_t rows = 1301;
  static constexpr std::size_t columns = 9;

  Twins() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat.
    std::uniform_real_distribution<double> uniform;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        if (j > 0 && i != 700 && uniform(random) > 0.1) continue;
        values.push_back(cells(i, j) = uniform(random));
        indices.push_back(static_cast<std::int32_t>(j));
      }
      starts.push_back(std::ssize(values));
      classes.push_back(static_cast<std::int32_t>(random() % 3));
      weights.push_back(i % 7 == 0 ? 0 : uniform(random));
    }
  }

  DenseMatrix dense() const {
    return {rows, columns, {.data = cells.values().data(), .stride = columns}};
  }
  SparseMatrix sparse() const {
    return {rows, columns, starts.data(), indices.data(), values.data()};
  }

  Matrix cells{rows, columns};
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> indices;
  std::vector<double> values;
  std::vector<std::int32_t> classes;
  std::vector<double> weights;
};

TEST(Classifier, SolvesTheWeightedScoreEquationsFromEitherForm) {
  const Twins twins;
  for (const Features& x : {Features(twins.dense()), Features(twins.sparse())}) {
    const Classifier model = fit_classifier(x, twins.classes, {.weights = twins.weights});
    Matrix p(Twins::rows, 3);
    respond(model.coefficients, x, Response::probability, p.values());
    for (std::size_t j = 0; j < Twins::columns; ++j) {
      double score = 0;
      for (std::size_t i = 0; i < Twins::rows; ++i) {
        score += twins.weights[i] * twins.cells(i, j) * ((twins.classes[i] == 2 ? 1 : 0) - p(i, 2));
      }
      EXPECT_NEAR(score, 0, 1e-8) << "column " << j;
    }
  }
}

TEST(Classifier, RefusesABadSparseMatrix) {
  Twins twins;
  twins.values[5] = std::nan("");
  EXPECT_THROW(fit_classifier(twins.sparse(), twins.classes), InputError);
  twins.values[5] = 1;
  twins.indices.back() = Twins::columns;
  EXPECT_THROW(fit_classifier(twins.sparse(), twins.classes), InputError);
}

TEST(Interruption, StopsTheTasksOfOtherThreadsToo) {
  set_threads(2);
  const auto caller = std::this_thread::get_id();
  std::atomic<bool> other_started = false;
  std::atomic<bool> other_stopped = false;
  const ProgressScope scope([&](std::string_view /*stage*/) {
    if (other_started) throw Error("stop");
  });
  const auto endless = [&](std::size_t /*task*/) {
    const bool is_other = std::this_thread::get_id() != caller;
    if (is_other) other_started = true;
    try {
      while (true) parallel_for(1, [](std::size_t /*task*/) { std::this_thread::yield(); });
    } catch (const Error&) {
      if (is_other) other_stopped = true;
      throw;
    }
  };
  EXPECT_THROW(parallel_for(2, endless), Error);
  EXPECT_TRUE(other_stopped);
  set_threads(0);
}

}  // namespace
}  // namespace oddsmith
