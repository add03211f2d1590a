#include "design/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "design/quantiles.hpp"
#include "design/sample.hpp"
#include "formula/program.hpp"
#include "kernels/scan.hpp"

namespace oddsmith {
namespace {

using Kind = Expression::Kind;

Sample sample_for(const Expression& argument, const Training& training) {
  return sample_of(training.table, {argument, training.label_case, training.frequencies});
}

bool flag(const Expression* argument, bool otherwise) {
  if (!argument) return otherwise;
  if (argument->kind != Kind::boolean) argument->refuse("TRUE or FALSE is expected here.");
  return constant_of(*argument) != 0;
}

std::size_t whole_number(const Expression& argument, std::size_t least, std::size_t most) {
  const double value = constant_of(argument);
  if (value != std::floor(value) || value < least || value > most) {
    argument.refuse(fmt::format("A whole number from {} to {} is expected here.", least, most));
  }
  return static_cast<std::size_t>(value);
}

Expression number_node(double value, std::string tag = {}) {
  return {.kind = Kind::number, .number = value, .tag = std::move(tag)};
}

struct Overview {
  double count = 0;
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void add(double value, double weight) {
    count += weight;
    sum += weight * value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  void merge(const Overview& other) {
    count += other.count;
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
};

Overview overview_of(const Sample& sample, const Expression& call) {
  const Overview overview = sample.accumulate(Overview());
  if (overview.count == 0) call.refuse("Every value of this is missing, so no rows can be used.");
  return overview;
}

/// Sums about a centre, in units that keep the squares from overflowing or vanishing.
struct Deviations {
  double center = 0;
  double unit = 1;
  double sum = 0;
  double squares = 0;

  void add(double value, double weight) {
    const double deviation = (value - center) / unit;
    sum += weight * deviation;
    squares += weight * deviation * deviation;
  }
  void merge(const Deviations& other) {
    sum += other.sum;
    squares += other.squares;
  }
};

struct Moments {
  double center = 0;
  double spread = 0;
};

/// The mean, unless a centre is given, and the root mean square about it with n - 1 as divisor.
Moments moments_of(const Sample& sample, const Overview& overview, std::optional<double> given) {
  const double center =
      given.value_or(std::clamp(overview.sum / overview.count, overview.min, overview.max));
  const double reach = std::max(std::abs(overview.max - center), std::abs(overview.min - center));
  if (reach == 0) return {center, 0};
  const auto about = sample.accumulate(Deviations{center, std::exp2(std::logb(reach))});
  // The second pass also corrects the rounding of the first.
  const double shift = given ? 0 : about.sum / overview.count;
  const double squares = about.squares - shift * about.sum;
  return {center + shift * about.unit,
          about.unit * std::sqrt(squares / std::max(1.0, overview.count - 1))};
}

[[noreturn]] void refuse_constant(const Expression& call, const Expression& argument) {
  call.refuse(fmt::format("{} has the same value in every row, so {}() cannot use it.",
                          quote(deparse(argument)), call.text));
}

void freeze_scale(Expression& call, const Training& training) {
  const auto given = match_arguments(call, {"x", "center", "scale"});
  // Each is a number, or a flag that says whether to learn one.
  const auto fixed = [](const Expression* argument, double if_off) -> std::optional<double> {
    if (argument && argument->kind != Kind::boolean) return constant_of(*argument);
    return flag(argument, true) ? std::nullopt : std::optional(if_off);
  };
  std::optional<double> center = fixed(given[1], 0);
  std::optional<double> scale = fixed(given[2], 1);
  if (!center || !scale) {
    const Sample sample = sample_for(*given[0], training);
    const Moments moments = moments_of(sample, overview_of(sample, call), center);
    if (!scale && moments.spread == 0) refuse_constant(call, *given[0]);
    center = moments.center;
    scale = scale.value_or(moments.spread);
  }
  if (!std::isfinite(*center) || !std::isfinite(*scale) || *scale == 0) {
    call.refuse("scale() needs a finite centre and a finite scale that is not 0.");
  }
  call.arguments = {*given[0], number_node(*center, "center"), number_node(*scale, "scale")};
}

void freeze_statistic(Expression& call, const Training& training) {
  const Sample sample = sample_for(*match_arguments(call, {"x", "na.rm"})[0], training);
  const Moments moments = moments_of(sample, overview_of(sample, call), std::nullopt);
  const double value = call.text == "mean" ? moments.center : moments.spread;
  if (!std::isfinite(value)) call.refuse("This is too large to compute.");
  call.kind = Kind::brackets;
  call.arguments = {number_node(value)};
}

void freeze(Expression& node, const Training& training) {
  for (Expression& argument : node.arguments) freeze(argument, training);
  if (node.is_call("scale")) freeze_scale(node, training);
  if (node.is_call("mean") || node.is_call("sd")) freeze_statistic(node, training);
}

/// Up to `enough` of the distinct values.
struct FewValues {
  std::size_t enough = 0;
  std::set<double> values;

  void add(double value, double /*weight*/) {
    if (values.size() < enough) values.insert(value);
  }
  void merge(const FewValues& other) {
    for (const double value : other.values) add(value, 1);
  }
};

/// The sums that give the next polynomial its norm and centre, by the Stieltjes procedure.
struct NextPolynomial {
  OrthogonalPolynomials known;  ///< with a centre for each norm
  double unit = 1;
  double squares = 0;
  double moment = 0;

  void add(double value, double weight) {
    double before = 0;
    double last = 1;
    for (std::size_t j = 0; j < known.centers.size(); ++j) {
      const double current = last / known.norms[j];
      last = (value - known.centers[j]) * current - known.norms[j] * before;
      before = current;
    }
    last /= unit;
    squares += weight * last * last;
    moment += weight * last * last * (value - known.centers[0]);
  }
  void merge(const NextPolynomial& other) {
    squares += other.squares;
    moment += other.moment;
  }
};

OrthogonalPolynomials learn_polynomials(const Sample& sample, std::size_t degree,
                                        const Expression& call) {
  const Overview overview = overview_of(sample, call);
  const std::size_t distinct = sample.accumulate(FewValues{degree + 1}).values.size();
  if (distinct <= degree) {
    call.refuse(fmt::format("A polynomial of degree {} needs {} different values, but this has {}.",
                            degree, degree + 1, distinct));
  }
  OrthogonalPolynomials result{{moments_of(sample, overview, std::nullopt).center},
                               {std::sqrt(overview.count)}};
  const double unit = std::exp2(std::logb(overview.max - overview.min));
  for (std::size_t j = 0; j < degree; ++j) {
    const auto next = sample.accumulate(NextPolynomial{result, unit});
    result.norms.push_back(unit * std::sqrt(next.squares));
    result.centers.push_back(result.centers[0] + next.moment / next.squares);
    if (!std::isnormal(result.norms.back()) || !std::isfinite(result.centers.back())) {
      call.refuse("These values are too extreme for a polynomial. Rescale them.");
    }
  }
  result.centers.pop_back();
  return result;
}

Recipe polynomial_recipe(const Expression& call, const Training& training) {
  const auto given = match_arguments(call, {"x", "degree", "raw"});
  const std::size_t degree = given[1] ? whole_number(*given[1], 1, limits::polynomial_degree) : 1;
  Recipe recipe = learn_recipe(*given[0], training);
  const Sample sample = sample_for(recipe.expression, training);
  if (flag(given[2], false)) {
    recipe.transform = Powers{degree};
  } else {
    recipe.transform = learn_polynomials(sample, degree, call);
  }
  return recipe;
}

Recipe spline_recipe(const Expression& call, const Training& training) {
  const auto given = match_arguments(call, {"x", "df", "knots", "intercept", "Boundary.knots"});
  if (given[1] && given[2]) call.refuse("Give ns() either df or knots, not both.");
  const bool intercept = flag(given[3], false);
  Recipe recipe = learn_recipe(*given[0], training);
  const Sample sample = sample_for(recipe.expression, training);

  const Overview overview = overview_of(sample, call);
  std::vector<double> boundaries;
  if (given[4]) {
    boundaries = constants_of(*given[4]);
    if (boundaries.size() != 2) given[4]->refuse("Boundary.knots needs two values: c(low, high).");
    std::ranges::sort(boundaries);
  } else {
    if (overview.min == overview.max) refuse_constant(call, *given[0]);
    boundaries = {overview.min, overview.max};
  }
  std::vector<double> knots;
  if (given[2]) {
    knots = constants_of(*given[2]);
    if (knots.size() > limits::spline_knots) {
      given[2]->refuse(fmt::format("The limit is {} knots.", limits::spline_knots));
    }
  } else if (given[1]) {
    const std::size_t least = intercept ? 2 : 1;
    const std::size_t count = whole_number(*given[1], least, limits::spline_knots) - least;
    std::vector<double> shares;
    for (std::size_t i = 1; i <= count; ++i) shares.push_back(i * (1.0 / (count + 1)));
    knots = quantiles(sample, shares, boundaries[0], boundaries[1]);
    if (knots.size() < count) call.refuse("No value lies between the boundary knots.");
  }
  std::ranges::sort(knots);
  knots.insert(knots.begin(), boundaries[0]);
  knots.push_back(boundaries[1]);
  if (!NaturalSpline::valid_knots(knots)) {
    call.refuse(fmt::format("Knots must lie strictly between {} and {}{}.",
                            number_label(boundaries[0]), number_label(boundaries[1]),
                            given[1] ? ", but so many values are tied that a quantile does not. "
                                       "Lower df, or give knots = c(...)"
                                     : ""));
  }
  recipe.transform = NaturalSpline(std::move(knots), intercept);
  std::vector<double> columns(recipe.columns());
  for (const double extreme : {overview.min, overview.max}) {
    recipe.apply_transform(&extreme, 1, columns.data(), 1);
    if (!all_finite(columns.data(), columns.size())) {
      call.refuse("These values are too extreme for a spline with these knots. Rescale them.");
    }
  }
  return recipe;
}

template <class T>
constexpr bool is_transform = !std::is_same_v<T, std::monostate>;

}  // namespace

std::size_t Recipe::columns() const {
  return std::visit(
      []<class T>(const T& kind) -> std::size_t {
        if constexpr (is_transform<T>) return kind.columns();
        return 1;
      },
      transform);
}

void Recipe::apply_transform(const double* x, std::size_t count, double* out,
                             std::size_t stride) const {
  std::visit(
      [&]<class T>(const T& kind) {
        if constexpr (is_transform<T>) kind.apply(x, count, out, stride);
      },
      transform);
}

const Expression* factor_argument(const Expression& expression) {
  if (!expression.is_call("factor") && !expression.is_call("as.factor")) return nullptr;
  if (expression.arguments.size() > 1) {
    expression.arguments[1].refuse(
        "factor() takes only the column. To choose the first level, use --reference COLUMN=LEVEL.");
  }
  return match_arguments(expression, {"x"})[0];
}

Recipe learn_recipe(Expression expression, const Training& training) {
  freeze(expression, training);
  return {.expression = std::move(expression), .label_case = training.label_case};
}

Recipe learn_predictor(const Expression& expression, const Training& training) {
  if (expression.is_call("poly") || expression.is_call("stats::poly")) {
    return polynomial_recipe(expression, training);
  }
  if (expression.is_call("ns") || expression.is_call("splines::ns")) {
    return spline_recipe(expression, training);
  }
  return learn_recipe(expression, training);
}

}  // namespace oddsmith
