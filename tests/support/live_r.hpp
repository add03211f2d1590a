#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "oddsmith/table.hpp"

namespace oddsmith::testing {

/// Runs R code, in which `input` is the parsed JSON (jsonlite's `fromJSON`), and returns its last
/// value with every digit. A vector of length one is a scalar unless it is wrapped in `I()`, a
/// matrix is a list of columns, a data frame an object of columns, and NA and Inf are null. Throws
/// if R fails.
nlohmann::ordered_json run_r(std::string_view code, const nlohmann::ordered_json& input = {});

/// A data frame that `run_r` returned. Factors have become text.
Table table_from_r(const nlohmann::ordered_json& frame);

}  // namespace oddsmith::testing
