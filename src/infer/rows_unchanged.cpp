#include "infer/rows_unchanged.hpp"

#include <cmath>

namespace oddsmith {

bool rows_unchanged(const FitState& fit) {
  const Estimate& estimate = fit.estimate;
  const Frame& fitted = fit.design().frame();
  // The workers check their rows at every request.
  if (fitted.table().partitions) return true;
  try {
    // The fit's own frame trusts what it saw of the values, so they are read as new rows.
    const Frame frame = Frame::for_evaluation(fitted.encoding(), fitted.table(), fit.options);
    const RowTally& before = fitted.tally();
    const RowTally& now = frame.tally();
    if (now.rows_used != before.rows_used || now.rows_dropped != before.rows_dropped ||
        now.rows_unseen > 0 || now.cluster_codes != before.cluster_codes) {
      return false;
    }
    const Design design(frame, std::make_shared<ModelColumns>(fit.design().columns()),
                        fit.design().basis());
    const double value =
        sweep(design, {estimate.point.parameters, estimate.face.limit}).log_likelihood;
    return std::abs(value - estimate.log_likelihood()) <= 1e-5 + 1e-11 * std::abs(value);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace oddsmith
