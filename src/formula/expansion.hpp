#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/expression.hpp"

namespace oddsmith {

struct FormulaVariable {
  std::string name;       ///< in the formula's spelling
  Expression expression;  ///< with the table's spelling of each column
  std::string identity;   ///< equal for variables that differ only in how columns are spelled
};

struct FormulaTerm {
  struct Part {
    std::size_t variable = 0;
    /// Whether no earlier term holds the rest of this one, so that a factor needs all its levels.
    bool lacks_margin = false;
  };

  std::string label;
  std::vector<Part> parts;
};

/// A formula multiplied out, as R's `terms` gives it.
struct Expansion {
  FormulaVariable outcome;
  std::vector<FormulaVariable> variables;  ///< only those that some term uses
  bool intercept = true;
  std::vector<FormulaTerm> terms;
  std::vector<FormulaVariable> offsets;  ///< each expression is what stood inside offset()
};

/// `.` stands for the `columns` that are neither in the outcome nor `reserved`.
Expansion expand(std::string_view formula, std::span<const std::string> columns,
                 std::span<const std::string> reserved = {});

}  // namespace oddsmith
