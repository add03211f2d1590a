#pragma once

#include "design/frame.hpp"
#include "oddsmith/options.hpp"

namespace oddsmith {

/// These refuse, with the reason, options that make no statistical sense together, or with this
/// outcome and formula.
void check_options(const ModelOptions& options);
void check_options(const ModelOptions& options, const Frame& frame);

}  // namespace oddsmith
