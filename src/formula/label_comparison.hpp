#pragma once

#include <span>
#include <utility>
#include <vector>

#include "formula/expression.hpp"
#include "formula/program.hpp"

namespace oddsmith {

// Text is compared once per label, so that each row needs only a look-up by its code.

/// For each of the field's labels, 1 if it is among those wanted and 0 if not.
std::vector<double> label_matches(const Field& field, std::span<const Expression> wanted,
                                  const BindingRules& rules);

/// For each of the field's dates, a number that is negative, zero or positive as it falls before,
/// within or after the year, month, day or time that `date` spells.
std::vector<double> date_order(const Field& field, const Expression& date,
                               const BindingRules& rules);

/// Numbers for the labels of two fields, which compare as the labels do. Only dates have an order.
std::pair<std::vector<double>, std::vector<double>> common_ranks(const Field& left,
                                                                 const Field& right,
                                                                 const Expression& comparison,
                                                                 bool equality,
                                                                 const BindingRules& rules);

[[noreturn]] void refuse_number_with_text(const Field& field, const Expression& number);

}  // namespace oddsmith
