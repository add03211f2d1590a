#pragma once

namespace oddsmith {

/// What the solver expects of the point that it is about to visit.
struct Forecast {
  double excess = 0;   ///< how many times too large the step from there will be; done below 1
  double typical = 0;  ///< that step's `StepSize::typical`
  double rate = 0;     ///< the share of the error that a step with the present curvature leaves
};

/// Whether taking the information there is the cheapest way to finish. `cost` is that of such a
/// sweep, in score-only sweeps.
bool worth_informing(const Forecast& next, double cost, bool needs_final_information);

/// The share of the error that steps leave once the logits have moved this far since the
/// information was taken. The first, Newton's own, leaves half as much.
double rate_after(double typical_move);

}  // namespace oddsmith
