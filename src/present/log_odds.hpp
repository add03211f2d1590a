#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "oddsmith/results.hpp"
#include "present/builders.hpp"

// What coefficients and contrasts share.

namespace oddsmith {

/// Each record's odds ratio over `step(record)` units, with its bounds.
template <class Record, class Step>
void add_odds_ratios(Columns<Record>& columns, const std::string& name, Step step) {
  const auto ratio = [&](double LogOdds::* member) {
    return [=](const Record& record) { return std::exp(record.*member * step(record)); };
  };
  columns.number(name, ratio(&LogOdds::estimate))
      .number(name + "_low", ratio(&LogOdds::conf_low))
      .number(name + "_high", ratio(&LogOdds::conf_high));
}

/// An estimate and its standard error, with the same decimals. An open estimate says so.
std::vector<std::string> estimate_cells(const LogOdds& log_odds, int decimals);
/// The decimals that give this standard error three digits, within reason.
int estimate_decimals(const LogOdds& log_odds);
/// The odds ratio and its two bounds over `step` units.
std::vector<std::string> ratio_cells(const LogOdds& log_odds, double step = 1);

}  // namespace oddsmith
