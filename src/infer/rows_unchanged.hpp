#pragma once

#include "infer/fit_state.hpp"

namespace oddsmith {

/// Whether the table still has the fit's rows and likelihood. Unlike a checksum, this costs the fit
/// itself nothing.
bool rows_unchanged(const FitState& fit);

}  // namespace oddsmith
