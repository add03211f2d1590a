#pragma once

#include <cmath>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formula/place.hpp"

namespace oddsmith {

/// A node of a syntax tree in R's grammar.
struct Expression {
  enum class Kind {
    number,
    boolean,   ///< TRUE or FALSE as a `number` of 1 or 0, NA as NaN
    label,     ///< the quoted `text`
    name,      ///< the column `text`
    call,      ///< of the function `text`; an argument's `tag` is its name, if it has one
    brackets,  ///< around one argument
    unary,     ///< the operator `text` on one argument
    /// Operators of one precedence, applied from the left. Each argument after the first has the
    /// operator before it as its `tag`. A sum of thousands of terms is thus a shallow tree.
    chain,
  };

  Kind kind = Kind::number;
  std::string text;
  double number = 0;
  std::vector<Expression> arguments;
  std::string tag;
  Place place;

  auto members() { return std::tie(kind, text, number, arguments, tag); }
  bool is_na() const { return kind == Kind::boolean && std::isnan(number); }
  bool is_call(std::string_view function) const { return kind == Kind::call && text == function; }
  bool is_chain(std::string_view first_operator) const {
    return kind == Kind::chain && arguments[1].tag == first_operator;
  }
  [[noreturn]] void refuse(std::string_view message) const { place.refuse(message); }
};

struct Formula {
  Expression outcome;
  Expression predictors;
};

/// These throw InputError with the place.
Formula parse_formula(std::string_view text);
Expression parse_expression(std::string_view text);

/// The text that R prints for the expression, and so the name of its term.
std::string deparse(const Expression& expression);
/// The same with all the digits of each number, so that parsing it gives the same values.
std::string deparse_exactly(const Expression& expression);

/// Visits each node that names a column, from left to right.
void for_each_name(Expression& expression, const std::function<void(Expression&)>& visit);
/// The distinct columns that the expression names.
std::vector<std::string> names_in(Expression expression);

/// A call's arguments in the order of `parameters`, matched as R does: by name, by the start of a
/// name, then by position. The first `required` must be given; the others are null if they are not.
std::vector<const Expression*> match_arguments(const Expression& call,
                                               std::initializer_list<std::string_view> parameters,
                                               std::size_t required = 1);

}  // namespace oddsmith
