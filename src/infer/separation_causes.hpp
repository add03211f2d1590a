#pragma once

#include <string>

#include "infer/fit_state.hpp"

namespace oddsmith {

/// Why a fit is separated, in the user's words: "all 7 rows with dia = 1 are cases".
std::string separation_causes(const FitState& fit);

}  // namespace oddsmith
