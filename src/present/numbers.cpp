#include "present/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace oddsmith {
namespace {

constexpr double largest_in_full = 1e9;

const char* not_finite_text(double value) {
  if (std::isnan(value)) return "";
  return value > 0 ? "Inf" : "-Inf";
}

/// The power of ten of the first digit.
int magnitude(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string power_of_ten_text(double log10, int decimals) {
  double exponent = std::floor(log10);
  const double scale = std::pow(10.0, decimals);
  double mantissa = std::round(std::pow(10.0, log10 - exponent) * scale) / scale;
  if (mantissa >= 10) {
    mantissa = 1;
    ++exponent;
  }
  if (std::abs(exponent) >= largest_in_full) return log10 < 0 ? "<1e-999999999" : ">1e+999999999";
  return fmt::format("{:.{}f}e{:+03d}", mantissa, decimals, static_cast<int>(exponent));
}

}  // namespace

std::string fixed_text(double value, int decimals) {
  if (!std::isfinite(value)) return not_finite_text(value);
  if (std::abs(value) >= 1e15) return fmt::format("{:.3e}", value);
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  return text.find_first_not_of("-0.") == std::string::npos && text[0] == '-' ? text.substr(1)
                                                                              : text;
}

std::string estimate_text(double value, int decimals) {
  if (!std::isfinite(value) || value == 0) return fixed_text(value, decimals);
  const bool hidden = magnitude(value) < 1 - decimals || std::abs(value) >= 1e6;
  return hidden ? fmt::format("{:.2e}", value) : fixed_text(value, decimals);
}

std::string significant_text(double value, int digits) {
  if (!std::isfinite(value)) return not_finite_text(value);
  if (value == 0) return "0";
  const int whole_digits = magnitude(value) + 1;
  if (whole_digits >= digits && whole_digits <= std::max(digits, 10)) return fixed_text(value, 0);
  return fmt::format("{:.{}g}", value, digits);
}

std::string probability_text(double probability) {
  if (probability > 0.9999 && probability < 1) {
    return fixed_text(probability, std::min(-magnitude(1 - probability), 16));
  }
  return estimate_text(probability, 4);
}

std::string percent_text(double share) { return significant_text(100 * share, 8) + "%"; }

std::string p_text(PValue p) {
  if (!p.defined()) return "";
  if (std::isinf(p.log)) return "0";
  return p.value() >= 1e-3 ? fixed_text(p.value(), 4) : power_of_ten_text(p.log10(), 1);
}

std::string p_phrase(PValue p) { return p.defined() ? "p = " + p_text(p) : ""; }

const char* significance_marks(PValue p) {
  if (p.value() < 0.001) return "***";
  if (p.value() < 0.01) return "**";
  if (p.value() < 0.05) return "*";
  return p.value() < 0.1 ? "." : "";
}

int ratio_decimals(const LogOdds& log_odds) {
  const double spread = std::fmax(std::abs(log_odds.estimate), log_odds.std_error);
  int decimals = std::isfinite(spread) && spread > 0 ? std::max(3, 2 - magnitude(spread)) : 3;
  // A bound that printed as 1.000 would not say on which side of 1 it lies.
  for (const double bound : {log_odds.conf_low, log_odds.conf_high}) {
    if (std::isfinite(bound) && bound != 0)
      decimals = std::max(decimals, std::min(-magnitude(bound), 9));
  }
  return decimals;
}

std::string ratio_text(double log_ratio, int decimals) {
  const double ratio = std::exp(log_ratio);
  if (!std::isfinite(log_ratio)) return significant_text(ratio, 1);
  if (ratio < 1e-3 || ratio >= 1e5) return power_of_ten_text(log_ratio / std::numbers::ln10, 2);
  if (decimals > 9) {
    return fmt::format("1 {} {:.2e}", log_ratio < 0 ? '-' : '+', std::abs(std::expm1(log_ratio)));
  }
  if (ratio >= 10) return fixed_text(ratio, std::max(0, 3 - magnitude(ratio)));
  return fixed_text(ratio, std::max(decimals, 2 - magnitude(ratio)));
}

}  // namespace oddsmith
