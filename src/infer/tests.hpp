#pragma once

#include "infer/fit_state.hpp"

namespace oddsmith {

Tests run_tests(const FitState& fit, const TestOptions& options);

}  // namespace oddsmith
