#pragma once

#include <string>

#include "oddsmith/evaluate.hpp"

namespace oddsmith {

enum class EvaluationPlot { all, probabilities, cutoffs, roc };

/// An SVG image of a binary model's sorted probabilities, its metrics against the cut-off, its ROC
/// curve, or all three side by side. The evaluation needs `EvaluateOptions::curve`.
std::string plot(const Evaluation& evaluation, EvaluationPlot which = EvaluationPlot::all);

}  // namespace oddsmith
