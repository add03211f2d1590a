#include <fmt/core.h>

#include <array>
#include <limits>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formula/expression.hpp"

namespace oddsmith {
namespace {

using Kind = Expression::Kind;

/// R's precedences, the loosest first.
enum Precedence { either, both, negation, comparison, sum, product, special, colon, sign, power };

struct Operator {
  std::string_view typed;
  std::string_view symbol;
  Precedence precedence;
};

// An operator stands before those that it begins with.
constexpr std::array<Operator, 20> operators{{
    {"+", "+", sum},          {"-", "-", sum},           {"**", "^", power},
    {"*", "*", product},      {"/", "/", product},       {":", ":", colon},
    {"^", "^", power},        {"%in%", "%in%", special}, {"%%", "%%", special},
    {"%/%", "%/%", special},  {"==", "==", comparison},  {"!=", "!=", comparison},
    {"<=", "<=", comparison}, {">=", ">=", comparison},  {"<", "<", comparison},
    {">", ">", comparison},   {"&&", "&", both},         {"&", "&", both},
    {"||", "|", either},      {"|", "|", either},
}};

class Parser {
 public:
  Parser(std::string_view text, std::string_view kind)
      : at_(Place::start_of(text, kind)), kind_(kind) {
    at_.skip_spaces();
  }

  Formula formula() {
    if (at_.rest().starts_with('~')) at_.refuse("The outcome goes before the ~, as in y ~ a + b.");
    Formula result{.outcome = expression(either)};
    if (!at_.take("~")) {
      if (!at_.rest().empty() && !at_.rest().starts_with('=')) unexpected();
      at_.refuse("A formula needs a ~ between the outcome and the predictors, as in y ~ a + b.");
    }
    result.predictors = whole();
    return result;
  }

  Expression whole() {
    Expression result = expression(either);
    if (!at_.rest().empty()) unexpected();
    return result;
  }

 private:
  const Operator* next_operator() const {
    for (const Operator& candidate : operators) {
      if (at_.rest().starts_with(candidate.typed)) return &candidate;
    }
    return nullptr;
  }

  /// Refuses what follows a complete operand.
  [[noreturn]] void unexpected() const {
    const std::string_view rest = at_.rest();
    if (rest.starts_with(')')) at_.refuse("This bracket closes nothing.");
    if (rest.starts_with('=')) at_.refuse("To compare, write == in place of =.");
    if (rest.starts_with('~')) at_.refuse(fmt::format("The {} has a ~ too many.", kind_));
    if (rest.starts_with(',')) at_.refuse("A comma cannot stand here. Join terms with +.");
    at_.refuse(
        "An operator is expected here. Write a column name with spaces or signs in backticks, as "
        "in `birth weight`.");
  }

  Expression expression(int loosest) {
    if (++depth_ > limits::formula_nesting) {
      at_.refuse(
          fmt::format("The {} is nested more than {} deep.", kind_, limits::formula_nesting));
    }
    Expression left = operand();
    const Operator* next = next_operator();
    while (next && next->precedence >= loosest) {
      const Precedence precedence = next->precedence;
      Expression chain{.kind = Kind::chain, .place = left.place};
      chain.arguments.push_back(std::move(left));
      for (; next && next->precedence == precedence; next = next_operator()) {
        if (precedence == comparison && chain.arguments.size() > 1) {
          at_.refuse("Comparisons cannot be chained. Join them with &, as in 1 < x & x < 5.");
        }
        at_.advance(next->typed.size());
        chain.arguments.push_back(expression(precedence == power ? power : precedence + 1));
        chain.arguments.back().tag = next->symbol;
      }
      left = std::move(chain);
    }
    --depth_;
    return left;
  }

  Expression operand() {
    Expression node{.place = at_};
    const std::string_view rest = at_.rest();
    if (rest.empty()) at_.refuse(fmt::format("The {} ends too early.", kind_));
    if (at_.take("-") || at_.take("+") || at_.take("!")) {
      node.kind = Kind::unary;
      node.text = rest.front();
      node.arguments.push_back(expression(rest.front() == '!' ? negation : sign));
    } else if (at_.take("(")) {
      node.kind = Kind::brackets;
      node.arguments.push_back(expression(either));
      close(node.place);
    } else if (rest.front() == '"' || rest.front() == '\'' || rest.front() == '`') {
      node.kind = rest.front() == '`' ? Kind::name : Kind::label;
      node.text = at_.take_quoted();
    } else if (number_length(rest) > 0) {
      number(node);
    } else {
      word(node);
    }
    return node;
  }

  void close(const Place& opening) {
    if (at_.rest().empty()) opening.refuse("This bracket is never closed.");
    if (!at_.take(")")) unexpected();
  }

  void number(Expression& node) {
    const std::string_view rest = at_.rest();
    const std::size_t digits = number_length(rest);
    node.text = rest.substr(digits, name_length(rest.substr(digits)));
    const std::string_view typed = rest.substr(0, digits + node.text.size());
    if (!node.text.empty() && node.text != "L") {
      at_.refuse(fmt::format("{} is not a number. If it is a column, write it in backticks.",
                             quote(typed)));
    }
    const auto value = parse_number(rest.substr(0, digits));
    if (!value) at_.refuse(fmt::format("The number {} is out of range.", quote(typed)));
    node.number = *value;
    at_.advance(typed.size());
  }

  void word(Expression& node) {
    const std::string_view rest = at_.rest();
    std::size_t length = name_length(rest);
    if (length == 0) at_.refuse("A column name, a number or a bracket is expected here.");
    const bool qualified = rest.substr(length).starts_with("::");
    if (qualified) length += 2 + name_length(rest.substr(length + 2));
    node.kind = Kind::name;
    node.text = rest.substr(0, length);
    at_.advance(length);
    const Place opening = at_;
    if (at_.take("(")) {
      node.kind = Kind::call;
      arguments(node);
      close(opening);
    } else if (qualified) {
      at_.refuse("A function's arguments are expected here.");
    } else if (node.text == "TRUE" || node.text == "FALSE") {
      node.kind = Kind::boolean;
      node.number = node.text == "TRUE" ? 1 : 0;
    } else if (node.text == "NA") {
      node.kind = Kind::boolean;
      node.number = std::numeric_limits<double>::quiet_NaN();
    }
  }

  void arguments(Expression& call) {
    if (at_.rest().starts_with(')')) return;
    do {
      Expression argument = expression(either);
      if (argument.kind == Kind::name && at_.take("=")) {
        std::string tag = std::move(argument.text);
        argument = expression(either);
        argument.tag = std::move(tag);
      }
      call.arguments.push_back(std::move(argument));
    } while (at_.take(","));
  }

  Place at_;
  std::string_view kind_;
  std::size_t depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text) { return Parser(text, "formula").formula(); }

Expression parse_expression(std::string_view text) { return Parser(text, "expression").whole(); }

}  // namespace oddsmith
