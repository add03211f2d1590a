#include "design/transforms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fill.hpp"

namespace oddsmith {
namespace {

using Cubic = NaturalSpline::Cubic;

/// Adds (constant + slope t) times `factor`, whose degree is at most two.
void add_product(Cubic& sum, const Cubic& factor, double constant, double slope) {
  for (std::size_t k = 0; k < sum.size(); ++k) {
    sum[k] += constant * factor[k] + (k > 0 ? slope * factor[k - 1] : 0);
  }
}

/// All the cubic B-splines between `knots[interval]` and the next, by the Cox-de Boor recurrence.
std::vector<Cubic> b_splines(const std::vector<double>& knots, std::size_t interval) {
  const double start = knots[interval];
  const double width = knots[interval + 1] - start;
  std::vector<Cubic> splines(knots.size() - 1);
  splines[interval][0] = 1;
  for (std::size_t degree = 1; degree <= 3; ++degree) {
    std::vector<Cubic> next(splines.size() - 1);
    for (std::size_t i = interval - degree + 1; i <= interval; ++i) {
      const double support = knots[i + degree] - knots[i];
      add_product(next[i], splines[i], (start - knots[i]) / support, width / support);
      add_product(next[i - 1], splines[i], (knots[i + degree] - start) / support, -width / support);
    }
    splines = std::move(next);
  }
  return splines;
}

/// A Householder reflection that clears a vector below `pivot`, with the signs of LINPACK's QR.
class Reflection {
 public:
  Reflection(std::vector<double> vector, std::size_t pivot)
      : direction_(std::move(vector)), pivot_(pivot) {
    std::fill_n(direction_.begin(), pivot, 0);
    const double norm = std::sqrt(dot(direction_));
    const double signed_norm = direction_[pivot] < 0 ? -norm : norm;
    for (double& entry : direction_) entry /= signed_norm;
    direction_[pivot] += 1;
  }

  std::vector<double> operator()(std::vector<double> vector) const {
    const double multiple = dot(vector) / direction_[pivot_];
    for (std::size_t i = 0; i < vector.size(); ++i) vector[i] -= multiple * direction_[i];
    return vector;
  }

 private:
  double dot(const std::vector<double>& other) const {
    return std::inner_product(direction_.begin(), direction_.end(), other.begin(), 0.0);
  }

  std::vector<double> direction_;
  std::size_t pivot_;
};

/// Turns B-splines into the combinations of them that are straight at both boundaries.
void straighten(std::vector<NaturalSpline::Segment>& segments) {
  const std::size_t count = segments.front().columns.size();
  std::vector<double> left_curvature(count);
  std::vector<double> right_curvature(count);
  for (std::size_t j = 0; j < count; ++j) {
    left_curvature[j] = segments.front().columns[j][2];
    // Only the last three bend there. Rounding in the others could flip a reflection.
    const Cubic& last = segments.back().columns[j];
    if (j + 3 >= count) right_curvature[j] = last[2] + 3 * last[3];
  }
  const Reflection first(left_curvature, 0);
  const Reflection second(first(right_curvature), 1);
  for (NaturalSpline::Segment& segment : segments) {
    for (std::size_t power = 0; power < 4; ++power) {
      std::vector<double> coefficients(count);
      for (std::size_t j = 0; j < count; ++j) coefficients[j] = segment.columns[j][power];
      coefficients = second(first(coefficients));
      for (std::size_t j = 0; j < count; ++j) segment.columns[j][power] = coefficients[j];
    }
    segment.columns.erase(segment.columns.begin(), segment.columns.begin() + 2);
  }
}

}  // namespace

void Powers::apply(const double* x, std::size_t count, double* out, std::size_t stride) const {
  for (std::size_t i = 0; i < count; ++i) {
    // The extra digits keep each power correctly rounded, nearly always, at a fraction of pow's
    // cost.
    long double power = 1;
    for (std::size_t j = 0; j < degree; ++j) {
      power *= x[i];
      out[j * stride + i] = static_cast<double>(power);
    }
  }
}

void Contrasts::apply(const double* x, std::size_t count, double* out, std::size_t stride) const {
  for (std::size_t i = 0; i < count; ++i) {
    const bool known = x[i] >= 0 && x[i] < by_level.rows();
    for (std::size_t j = 0; j < columns(); ++j) {
      out[j * stride + i] = known ? by_level(static_cast<std::size_t>(x[i]), j) : std::nan("");
    }
  }
}

void OrthogonalPolynomials::apply(const double* x, std::size_t count, double* out,
                                  std::size_t stride) const {
  const double constant = 1 / norms[0];
  for (std::size_t j = 0; j < centers.size(); ++j) {
    const double center = centers[j];
    const double norm = norms[j];
    const double scale = 1 / norms[j + 1];
    double* column = out + j * stride;
    const auto fill = [&](const auto& last, const auto& before) {
      fill_rows(column, count, [&](std::size_t i) {
        return ((x[i] - center) * last(i) - norm * before(i)) * scale;
      });
    };
    const auto fixed = [](double value) { return [value](std::size_t) { return value; }; };
    const auto earlier = [&](std::size_t back) {
      return [values = column - back * stride](std::size_t i) { return values[i]; };
    };
    if (j == 0) fill(fixed(constant), fixed(0));
    if (j == 1) fill(earlier(1), fixed(constant));
    if (j > 1) fill(earlier(1), earlier(2));
  }
}

bool NaturalSpline::valid_knots(const std::vector<double>& knots) {
  return knots.size() >= 2 && std::ranges::is_sorted(knots) && knots[0] < knots[1] &&
         knots[knots.size() - 2] < knots.back() && std::isfinite(knots.back() - knots[0]);
}

NaturalSpline::NaturalSpline(std::vector<double> knots, bool intercept)
    : knots_(std::move(knots)), intercept_(intercept) {
  std::vector<double> padded(3, knots_.front());
  padded.insert(padded.end(), knots_.begin(), knots_.end());
  padded.insert(padded.end(), 3, knots_.back());
  for (std::size_t i = 0; i + 1 < padded.size(); ++i) {
    if (padded[i] == padded[i + 1]) continue;
    std::vector<Cubic> splines = b_splines(padded, i);
    if (!intercept) splines.erase(splines.begin());
    segments_.push_back({padded[i], padded[i + 1] - padded[i], std::move(splines)});
  }
  straighten(segments_);

  Segment below = segments_.front();
  for (Cubic& cubic : below.columns) cubic = {cubic[0], cubic[1], 0, 0};
  Segment above = segments_.back();
  above.start = knots_.back();
  for (Cubic& cubic : above.columns) {
    cubic = {cubic[0] + cubic[1] + cubic[2] + cubic[3], cubic[1] + 2 * cubic[2] + 3 * cubic[3], 0,
             0};
  }
  segments_.insert(segments_.begin(), std::move(below));
  segments_.push_back(std::move(above));
}

void NaturalSpline::apply(const double* x, std::size_t count, double* out,
                          std::size_t stride) const {
  for (std::size_t i = 0; i < count; ++i) {
    // Counting has no branch to mispredict, and knots are few.
    std::size_t index = 0;
    for (std::size_t k = 1; k < segments_.size(); ++k) index += x[i] >= segments_[k].start ? 1 : 0;
    const Segment& segment = segments_[index];
    const double t = (x[i] - segment.start) / segment.width;
    for (std::size_t j = 0; j < segment.columns.size(); ++j) {
      const Cubic& cubic = segment.columns[j];
      out[j * stride + i] = cubic[0] + t * (cubic[1] + t * (cubic[2] + t * cubic[3]));
    }
  }
}

}  // namespace oddsmith
