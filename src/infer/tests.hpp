#pragma once

#include <span>

#include "infer/fit_state.hpp"
#include "oddsmith/prepared.hpp"

namespace oddsmith {

Tests run_tests(const FitState& fit, const TestOptions& options);
Tests compare_terms(const FitState& fit, std::span<const NestedTerms> pairs);

}  // namespace oddsmith
