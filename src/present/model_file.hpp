#pragma once

#include <string>
#include <string_view>

#include "infer/model_state.hpp"

namespace oddsmith {

/// docs/model-file.md describes the format.
inline constexpr int model_format_version = 1;

std::string write_model(const ModelState& model);
/// Throws InputError for text that is no model, has been damaged, or comes from a later release.
ModelState read_model(std::string_view text);

}  // namespace oddsmith
