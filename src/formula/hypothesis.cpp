#include "formula/hypothesis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formula/place.hpp"

namespace oddsmith {
namespace {

/// A constant plus multiples of coefficients.
struct Linear {
  double constant = 0;
  std::map<std::size_t, double> multiples;

  void add(const Linear& other, double sign) {
    constant += sign * other.constant;
    for (const auto& [index, multiple] : other.multiples) multiples[index] += sign * multiple;
  }
  void scale(double numerator, double denominator = 1) {
    constant = constant * numerator / denominator;
    for (auto& entry : multiples) entry.second = entry.second * numerator / denominator;
  }
};

/// The bytes at the start of `text` that spell `name`, whose spaces may be left out; or 0.
std::size_t spelled_length(std::string_view text, std::string_view name) {
  std::size_t length = 0;
  for (const char byte : name) {
    if (length < text.size() && text[length] == byte) {
      ++length;
    } else if (byte != ' ') {
      return 0;
    }
  }
  // `age` is not the start of `age2`.
  return name_length(text.substr(length)) > 0 ? 0 : length;
}

/// What the user probably meant as one name: up to a space or an operator outside brackets.
std::string_view first_word(std::string_view text) {
  std::size_t depth = 0;
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    if (depth == 0 &&
        std::string_view(" \t\n=+-*/^)").find(text[length]) != std::string_view::npos) {
      break;
    }
    if (text[length] == '(') ++depth;
    if (text[length] == ')') --depth;
  }
  return text.substr(0, length);
}

class EquationParser {
 public:
  EquationParser(std::string_view text, std::span<const std::string> names)
      : at_(Place::start_of(text, "hypothesis")), names_(names) {
    at_.skip_spaces();
  }

  LinearEquation equation() {
    const Place start = at_;
    Linear left = sum();
    Linear right;
    if (at_.take("==") || at_.take("=")) right = sum();
    if (!at_.rest().empty()) unexpected();
    if (left.multiples.empty()) std::swap(left, right);
    left.add(right, -1);

    LinearEquation result{.coefficients = std::vector<double>(names_.size()),
                          .value = 0 - left.constant};
    bool finite = std::isfinite(result.value);
    for (const std::size_t index : mentioned_) {
      const double multiple = std::exchange(left.multiples[index], 0);
      if (multiple == 0) continue;
      finite = finite && std::isfinite(multiple);
      result.coefficients[index] = multiple;
      if (!result.expression.empty()) result.expression += multiple < 0 ? " - " : " + ";
      if (result.expression.empty() && multiple < 0) result.expression += '-';
      if (std::abs(multiple) != 1) result.expression += fmt::format("{:.7g}*", std::abs(multiple));
      result.expression += names_[index];
    }
    if (!finite) start.refuse("The numbers in this hypothesis are too large.");
    if (result.expression.empty())
      start.refuse("This hypothesis says nothing about a coefficient.");
    return result;
  }

 private:
  [[noreturn]] void unexpected() const {
    const char next = at_.rest().front();
    if (next == '^') at_.refuse("A hypothesis must be linear in the coefficients, so it has no ^.");
    if (next == ')') at_.refuse("This bracket closes nothing.");
    if (next == '<' || next == '>' || next == '!') {
      at_.refuse("A hypothesis is an equation, such as a = b, and its test is two-sided.");
    }
    if (next == '=' || next == ',' || next == ';') {
      at_.refuse("Give one equation at a time, and repeat --hypothesis for a joint test.");
    }
    at_.refuse("One of + - * / = is expected here, as in a + 2*b = 1.");
  }

  Linear sum() {
    Linear total = product();
    while (true) {
      const bool plus = at_.take("+");
      if (!plus && !at_.take("-")) return total;
      total.add(product(), plus ? 1 : -1);
    }
  }

  Linear product() {
    Linear result = factor();
    while (true) {
      const Place symbol = at_;
      const bool times = at_.take("*");
      if (!times && !at_.take("/")) return result;
      Linear other = factor();
      if (times && result.multiples.empty()) std::swap(result, other);
      if (!other.multiples.empty()) {
        symbol.refuse(
            "A hypothesis must be linear: a coefficient can only be multiplied or divided by a "
            "number. An interaction is named as in a:b.");
      }
      if (!times && other.constant == 0) symbol.refuse("This divides by zero.");
      result.scale(times ? other.constant : 1, times ? 1 : other.constant);
    }
  }

  Linear factor() {
    if (++depth_ > limits::formula_nesting) {
      at_.refuse(
          fmt::format("The hypothesis is nested more than {} deep.", limits::formula_nesting));
    }
    const Place start = at_;
    Linear result;
    if (const auto index = longest_name()) {
      result = coefficient(*index);
    } else if (at_.take("-") || at_.take("+")) {
      result = factor();
      if (start.rest().starts_with('-')) result.scale(-1);
    } else if (at_.take("(")) {
      result = sum();
      if (at_.rest().empty()) start.refuse("This bracket is never closed.");
      if (!at_.take(")")) unexpected();
    } else {
      result = number_or_loose_name();
    }
    --depth_;
    return result;
  }

  std::optional<std::size_t> longest_name() {
    std::optional<std::size_t> found;
    std::size_t longest = number_length(at_.rest());
    for (std::size_t index = 0; index < names_.size(); ++index) {
      const std::size_t length = spelled_length(at_.rest(), names_[index]);
      // Of `a b` and `ab`, the text `ab` means the second.
      if (length > longest || (found && length == longest && length == names_[index].size())) {
        longest = length;
        found = index;
      }
    }
    // What follows would make this the start of an unknown name, such as `age:smoke`.
    if (!found || at_.rest().substr(longest).starts_with(':')) return std::nullopt;
    at_.advance(longest);
    return found;
  }

  Linear number_or_loose_name() {
    const Place start = at_;
    const std::string_view rest = at_.rest();
    std::string name;
    if (rest.starts_with('`')) {
      name = at_.take_quoted();
    } else {
      name = first_word(rest);
      if (name.empty()) at_.refuse("A coefficient or a number is expected here.");
      const std::size_t digits = number_length(rest);
      if (digits > 0 && !rest.substr(digits).starts_with(':')) {
        const auto value = parse_number(rest.substr(0, digits));
        if (!value) at_.refuse("This number is out of range.");
        at_.advance(digits);
        return {*value};
      }
      at_.advance(name.size());
    }
    if (fold_case(name) == "intercept" && !match_name(name, names_)) name = "(Intercept)";
    return coefficient(start.blame([&] { return find_name(name, names_, "coefficient"); }));
  }

  Linear coefficient(std::size_t index) {
    mentioned_.push_back(index);
    return {.multiples = {{index, 1.0}}};
  }

  Place at_;
  std::span<const std::string> names_;
  std::vector<std::size_t> mentioned_;
  std::size_t depth_ = 0;
};

}  // namespace

LinearEquation parse_equation(std::string_view text, std::span<const std::string> names) {
  return EquationParser(text, names).equation();
}

}  // namespace oddsmith
