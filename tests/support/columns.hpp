#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/table.hpp"

namespace oddsmith::testing {

inline const std::string missing_label = "(missing)";

/// A column's values in all rows. These throw std::logic_error if it has another type.
std::vector<double> numbers(const Table& table, std::string_view name);
/// Prefers a verbatim copy.
std::vector<std::string> labels(const Table& table, std::string_view name);

}  // namespace oddsmith::testing
