#pragma once

#include <string>

#include "oddsmith/results.hpp"

// Numbers as people read them. Each function gives "" for an undefined one.

namespace oddsmith {

/// With that many decimals, and never "-0.00".
std::string fixed_text(double value, int decimals);
/// The same, but in scientific notation where the decimals would hide the value.
std::string estimate_text(double value, int decimals);
/// With that many significant digits and no trailing zeros, but every digit before the point.
std::string significant_text(double value, int digits);
/// Four decimals, and more where those would round to 0 or 1.
std::string probability_text(double probability);
/// "95%", "99.9%"
std::string percent_text(double share);
/// "0.0385", "4.7e-05", "1.2e-990"
std::string p_text(PValue p);
/// "p = 0.0385"
std::string p_phrase(PValue p);
/// R's marks, from "***" to ".".
const char* significance_marks(PValue p);

/// The decimals that tell an odds ratio and its bounds from 1 and from each other.
int ratio_decimals(const LogOdds& log_odds);
/// The exponential of `log_ratio`, even where a double could not hold it.
std::string ratio_text(double log_ratio, int decimals);

}  // namespace oddsmith
