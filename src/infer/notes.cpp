#include "infer/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "infer/separation_causes.hpp"

namespace oddsmith {
namespace {

constexpr double fewest_events_per_parameter = 10;
constexpr std::size_t fewest_clusters = 30;

std::string separation_note(const FitState& fit) {
  std::vector<std::string> names;
  for (std::size_t j = 0; j < fit.parameters(); ++j) {
    if (!std::isfinite(fit.coefficients[j])) names.push_back(fit.name_of(j));
  }
  const bool one = names.size() == 1;
  return fmt::format(
      "Separation: {} {} no finite estimate, because {}. {}Use --firth for finite estimates.",
      quoted_list(names), one ? "has" : "have", separation_causes(fit),
      names.size() < fit.parameters() ? "The other estimates are right as they stand. " : "");
}

void add_events_note(const FitState& fit, std::vector<std::string>& notes) {
  const Design& design = fit.design();
  const double slopes = design.width() - (design.has_intercept() ? 1 : 0);
  const Vector& totals = design.frame().tally().class_totals;
  const std::size_t rarest = std::ranges::min_element(totals) - totals.begin();
  double events = totals[rarest];
  if (fit.options.sampling_weights) {
    events = std::round(events / std::reduce(totals.begin(), totals.end()) * fit.facts.n);
  }
  if (fit.options.firth || events >= fewest_events_per_parameter * slopes) return;
  notes.push_back(fmt::format(
      "Few events: {}{} of {} for {}, or {:.1f} each. Under 10 each, estimates tend to be too "
      "extreme and Wald intervals unreliable{}.",
      fit.options.sampling_weights ? "about " : "", counted(events, "observation"),
      quote(fit.facts.classes[rarest].name), counted(slopes, "slope"), events / slopes,
      fit.robust() || fit.facts.separated ? "" : "; consider --firth"));
}

}  // namespace

std::vector<std::string> frame_notes(const Frame& frame) {
  std::vector<std::string> notes = frame.table().notes;
  notes.insert(notes.end(), frame.tally().notes.begin(), frame.tally().notes.end());
  return notes;
}

std::vector<std::string> model_notes(const FitState& fit) {
  std::vector<std::string> notes;
  if (fit.facts.separated) notes.push_back(separation_note(fit));
  std::ranges::move(frame_notes(fit.design().frame()), std::back_inserter(notes));
  add_events_note(fit, notes);
  const std::size_t clusters = fit.design().frame().tally().clusters;
  if (fit.options.cluster && clusters < fewest_clusters) {
    notes.push_back(fmt::format(
        "Few clusters: with {}, under about {}, clustered standard errors tend to be too small.",
        clusters, fewest_clusters));
  }
  return notes;
}

}  // namespace oddsmith
