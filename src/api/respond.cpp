#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "design/input.hpp"
#include "design/tile.hpp"
#include "kernels/links.hpp"
#include "kernels/scan.hpp"
#include "oddsmith/classifier.hpp"
#include "oddsmith/error.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

/// Few enough that a transposed run stays in the nearest caches.
constexpr std::size_t run = 128;

/// Scores runs of rows. Each thread has its own.
class Responder {
 public:
  Responder(const Matrix& coefficients, Response response, std::span<double> out)
      : b_(coefficients),
        classes_(b_.rows() + 1),
        response_(response),
        out_(out),
        logits_(classes_),
        probabilities_(classes_),
        complements_(classes_) {}

  void score(const DenseMatrix& x, std::size_t first, std::size_t count) {
    const Values& values = x.first_column;
    // For one product, long rows of doubles are not worth transposing.
    if (classes_ == 2 && x.columns >= 16 && x.column_stride == 1 &&
        values.storage == Storage::float64) {
      const double* row = static_cast<const double*>(values.data) + first * values.stride;
      for (std::size_t i = 0; i < count; ++i) {
        logits_[1][i] = b_(0, 0) + kernels::dot(row + i * values.stride, &b_.row(0)[1], x.columns);
      }
      write(first, count);
      return;
    }
    read(x, first, count);
    for (std::size_t k = 1; k < classes_; ++k) {
      const auto b = b_.row(k - 1);
      kernels::multiply(tile_, &b[1], nullptr, logits_[k]);
      for (std::size_t i = 0; i < run; ++i) logits_[k][i] += b[0];
    }
    // The product skips the columns whose coefficient is 0.
    for (std::size_t j = 0; j < x.columns; ++j) {
      if (b_(0, j + 1) == 0) require_finite(tile_.dense[j].values, first, count);
    }
    write(first, count);
  }

  void score(const SparseMatrix& x, std::size_t first, std::size_t count) {
    for (std::size_t k = 1; k < classes_; ++k) {
      const auto b = b_.row(k - 1);
      for (std::size_t i = 0; i < count; ++i) {
        double sum = b[0];
        for (std::int64_t e = x.starts[first + i]; e < x.starts[first + i + 1]; ++e) {
          const auto index = static_cast<std::size_t>(x.indices[e]);
          if (index >= x.columns) throw InputError("The sparse matrix has an index out of range.");
          sum += b[index + 1] * x.values[e];
        }
        logits_[k][i] = sum;
      }
    }
    write(first, count);
  }

 private:
  void read(const DenseMatrix& x, std::size_t first, std::size_t count) {
    constexpr std::size_t stride = run + 8;
    tile_.rows = run;
    tile_.dense.resize(x.columns);
    copies_.resize(x.columns * stride);
    const Values& values = x.first_column;
    const bool by_rows = x.column_stride == 1 && is_floating(values);
    const auto copy = [&](const auto* matrix) {
      transpose(matrix + first * values.stride, count, x.columns, values.stride, copies_.data(),
                stride);
    };
    if (by_rows && values.storage == Storage::float64)
      copy(static_cast<const double*>(values.data));
    if (by_rows && values.storage == Storage::float32) copy(static_cast<const float*>(values.data));
    for (std::size_t j = 0; j < x.columns; ++j) {
      double* own = &copies_[j * stride];
      const double* column = by_rows ? own : read_numbers(x.column(j), first, count, own);
      // The kernels read whole runs, also past the last row.
      if (column != own && count < run) column = std::copy_n(column, count, own) - count;
      tile_.dense[j].values = column;
    }
  }

  static void require_finite(const double* values, std::size_t first, std::size_t count) {
    if (const std::size_t i = first_beyond(values, count); i < count) {
      throw InputError(fmt::format(
          "Row {}, counted from 1, holds NaN, infinity or a value too large.", first + i + 1));
    }
  }

  void write(std::size_t first, std::size_t count) {
    for (std::size_t k = 1; k < classes_; ++k) require_finite(logits_[k], first, count);
    if (response_ == Response::logit) {
      interleave(logits_.all().subspan(1), first, count);
      return;
    }
    kernels::softmax(logits_.all(), run, probabilities_.all(), complements_.all());
    for (std::size_t i = 0; response_ == Response::log_probability && i < count; ++i) {
      // From the likeliest class, whose probability cannot underflow.
      std::size_t top = 0;
      for (std::size_t k = 1; k < classes_; ++k) top = logits_[k][i] > logits_[top][i] ? k : top;
      const double log_top = std::log1p(-complements_[top][i]);
      for (std::size_t k = 0; k < classes_; ++k) {
        probabilities_[k][i] = logits_[k][i] - logits_[top][i] + log_top;
      }
    }
    interleave(probabilities_.all(), first, count);
  }

  void interleave(std::span<double* const> columns, std::size_t first, std::size_t count) {
    double* out = &out_[first * columns.size()];
    for (std::size_t k = 0; k < columns.size(); ++k) {
      for (std::size_t i = 0; i < count; ++i) out[i * columns.size() + k] = columns[k][i];
    }
  }

  const Matrix& b_;
  std::size_t classes_;
  Response response_;
  std::span<double> out_;
  kernels::TileMatrix tile_;
  Vector copies_;
  TileArrays<double> logits_;
  TileArrays<double> probabilities_;
  TileArrays<double> complements_;
};

template <class Rows>
void respond_to(const Matrix& coefficients, const Rows& x, Response response,
                std::span<double> out) {
  if (coefficients.empty() || x.columns + 1 != coefficients.columns() ||
      out.size() != x.rows * (coefficients.rows() + (response == Response::logit ? 0 : 1))) {
    throw InputError("The features, the coefficients and the result differ in shape.");
  }
  // Long pieces keep threads from faulting on the same pages of the result.
  const std::size_t piece_rows = run * std::max<std::size_t>(32, x.rows / (16 * run));
  parallel_for((x.rows + piece_rows - 1) / piece_rows, [&](std::size_t piece) {
    Responder responder(coefficients, response, out);
    const std::size_t end = std::min(x.rows, (piece + 1) * piece_rows);
    for (std::size_t first = piece * piece_rows; first < end; first += run) {
      responder.score(x, first, std::min(run, end - first));
    }
  });
}

}  // namespace

void respond(const Matrix& coefficients, const Features& x, Response response,
             std::span<double> out) {
  std::visit([&](const auto& rows) { respond_to(coefficients, rows, response, out); }, x);
}

}  // namespace oddsmith
