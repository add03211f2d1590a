#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "oddsmith/error.hpp"
#include "oddsmith/plot.hpp"
#include "present/builders.hpp"
#include "present/chart.hpp"
#include "present/escape.hpp"
#include "present/numbers.hpp"

namespace oddsmith {
namespace {

/// The evaluation's curve with the chosen cut-off in its place.
class Curve {
 public:
  explicit Curve(const Evaluation& evaluation)
      : evaluation_(&evaluation), points_(evaluation.curve) {
    const CutoffPoint chosen{evaluation.cutoff, evaluation.confusion};
    points_.insert(std::ranges::lower_bound(points_, chosen.cutoff, {}, &CutoffPoint::cutoff),
                   chosen);
  }

  /// `place(cutoff, rates)` for each point.
  template <class Place>
  std::vector<Point> map(const Place& place) const {
    std::vector<Point> result;
    result.reserve(points_.size());
    for (const CutoffPoint& point : points_) {
      result.push_back(place(point.cutoff, evaluation_->rates(point.confusion)));
    }
    return result;
  }

  /// The share of the population, or else of the rows, that lies below each cut-off.
  std::vector<Point> shares_below() const {
    std::vector<Point> result;
    for (const CutoffPoint& point : points_) {
      const auto [tp, fp, fn, tn] = point.confusion;
      const double above = evaluation_->rates(point.confusion).detection_prevalence;
      const double below = std::isnan(above) ? (fn + tn) / (tp + fp + fn + tn) : 1 - above;
      // Of the cut-offs under every score and over every score, only the innermost count.
      if (fn + tn == 0) result.clear();
      result.push_back({below, point.cutoff});
      if (tp + fp == 0) break;
    }
    return result;
  }

 private:
  const Evaluation* evaluation_;
  std::vector<CutoffPoint> points_;
};

bool knows_risks(const Evaluation& evaluation) { return !std::isnan(evaluation.metrics.accuracy); }

std::string cutoff_label(const Evaluation& evaluation) {
  return "Cut-off " + significant_text(evaluation.short_cutoff, 4);
}

/// Rare events have small probabilities, which would hug the edge of an axis from 0 to 1.
double highest_probability(const Evaluation& evaluation, const Curve& curve) {
  const double highest = std::max(curve.shares_below().back().y, evaluation.cutoff);
  return highest > 0.5 ? 1 : highest;
}

Panel probability_panel(const Evaluation& evaluation, const Curve& curve) {
  const double cutoff = evaluation.cutoff;
  const auto& classes = evaluation.model.classes;
  Series negative{"Predicted " + shorten(classes[0].name, 60), Ink::blue};
  Series positive{"Predicted " + shorten(classes[1].name, 60), Ink::vermilion};
  for (const Point& point : curve.shares_below()) {
    if (point.y <= cutoff) negative.points.push_back(point);
    if (point.y >= cutoff) positive.points.push_back(point);
  }
  const auto [tp, fp, fn, tn] = evaluation.confusion;
  const std::string kind = knows_risks(evaluation) ? "Probability" : "Score";
  return {.title = knows_risks(evaluation) ? "Sorted probabilities" : "Sorted scores",
          .subtitle = fmt::format("{} of {} reach the cut-off", count_text(tp + fp),
                                  count_text(tp + fp + fn + tn)),
          .x = {.title = evaluation.model.prevalence ? "The population, from lowest to highest"
                                                     : "Rows, from lowest to highest",
                .percent = true},
          .y = {fmt::format("{} of {} = {}", kind, evaluation.model.outcome, classes[1].name), 0,
                highest_probability(evaluation, curve)},
          .series = {
              negative,
              positive,
              {cutoff_label(evaluation), Ink::black, Stroke::dashed, {{0, cutoff}, {1, cutoff}}}}};
}

Panel cutoff_panel(const Evaluation& evaluation, const Curve& curve) {
  const auto line = [&](std::string label, Ink ink, Stroke stroke, auto rate) {
    return Series{std::move(label), ink, stroke, curve.map([&](double cutoff, const Rates& rates) {
                    return Point{cutoff, std::invoke(rate, rates)};
                  })};
  };
  const auto youden = [](const Rates& r) { return r.sensitivity + r.specificity - 1; };
  const auto leader = [&](const std::string& rule) {
    return knows_risks(evaluation) && evaluation.cutoff_rule == rule;
  };
  // The line that the rule maximises leads, and otherwise MCC.
  std::vector<Series> lines{line("MCC", Ink::blue, Stroke::light, &Rates::mcc),
                            line("F1", Ink::green, Stroke::light, &Rates::f1)};
  if (leader("f1")) std::swap(lines[0], lines[1]);
  if (!knows_risks(evaluation)) lines.clear();
  if (lines.empty() || leader("youden")) {
    lines.insert(lines.begin(), line("Youden's J", Ink::vermilion, Stroke::light, youden));
  }
  lines[0].stroke = Stroke::heavy;

  const double cutoff = evaluation.cutoff;
  const bool searched = evaluation.cutoff_rule == "youden" || leader("mcc") || leader("f1");
  Point best{cutoff, undefined};
  double lowest = 0;
  for (const Point& point : lines[0].points) {
    if (searched ? point.x == cutoff : !(point.y <= best.y) && !std::isnan(point.y)) best = point;
  }
  for (const Series& series : lines) {
    for (const Point& point : series.points) lowest = std::fmin(lowest, point.y);
  }
  lowest = lowest < -0.02 ? lowest : 0;
  const std::string subtitle = fmt::format("The best {} is {}, at {}", lines[0].label,
                                           fixed_text(best.y, 3), significant_text(best.x, 3));
  lines.insert(lines.begin(), {"Best " + lines[0].label, lines[0].ink, Stroke::marker, {best}});
  lines.push_back(line("Sensitivity", Ink::orange, Stroke::dashed, &Rates::sensitivity));
  lines.push_back(line("Specificity", Ink::purple, Stroke::dotted, &Rates::specificity));
  lines.push_back(
      {cutoff_label(evaluation), Ink::black, Stroke::dashed, {{cutoff, lowest}, {cutoff, 1}}});
  return {.title = "Metrics against the cut-off",
          .subtitle = std::isnan(best.y) ? "" : subtitle,
          .x = {"Cut-off", 0, highest_probability(evaluation, curve)},
          .y = {"Value", lowest, 1},
          .series = std::move(lines)};
}

Panel roc_panel(const Evaluation& evaluation, const Curve& curve) {
  const auto place = [](double /*cutoff*/, const Rates& rates) {
    return Point{1 - rates.specificity, rates.sensitivity};
  };
  std::vector<Point> points = curve.map(place);
  points.push_back({0, 0});
  const Auc& auc = evaluation.auc;
  std::string subtitle = std::isnan(auc.estimate) ? "" : "AUC " + fixed_text(auc.estimate, 3);
  if (!std::isnan(auc.conf_low)) {
    subtitle += fmt::format(", {} interval {} to {}", percent_text(evaluation.level),
                            fixed_text(auc.conf_low, 3), fixed_text(auc.conf_high, 3));
  }
  const Metrics& chosen = evaluation.metrics;
  return {.title = "ROC curve",
          .subtitle = subtitle,
          .x = {"1 − specificity"},
          .y = {"Sensitivity"},
          .series = {{cutoff_label(evaluation), Ink::black, Stroke::marker, {place(0, chosen)}},
                     {"Model", Ink::blue, Stroke::heavy, points},
                     {"Chance", Ink::grey, Stroke::dotted, {{0, 0}, {1, 1}}}}};
}

}  // namespace

std::string plot(const Evaluation& evaluation, EvaluationPlot which) {
  if (evaluation.curve.empty()) {
    throw InputError(
        "Only a binary model's evaluation can be plotted, and it needs the curve option.");
  }
  const Curve curve(evaluation);
  std::vector<Panel> panels;
  const auto wanted = [which](EvaluationPlot one) {
    return which == EvaluationPlot::all || which == one;
  };
  if (wanted(EvaluationPlot::probabilities)) panels.push_back(probability_panel(evaluation, curve));
  if (wanted(EvaluationPlot::cutoffs)) panels.push_back(cutoff_panel(evaluation, curve));
  if (wanted(EvaluationPlot::roc)) panels.push_back(roc_panel(evaluation, curve));
  const std::string heading = evaluation.in_sample ? "In-sample evaluation" : "Evaluation";
  return chart_svg(joined({heading, evaluation.model.formula}, ": "), panels);
}

}  // namespace oddsmith
