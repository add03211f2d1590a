#include "formula/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace oddsmith {
namespace {

using Kind = Expression::Kind;

/// R prints 15 significant digits, in scientific notation where that is shorter.
std::string r_number(double value) {
  const std::string full = fmt::format("{:.14e}", value);
  const std::size_t mark = full.find('e');
  const std::string mantissa = full.substr(0, full.find_last_not_of('0', mark - 1) + 1);
  const int exponent = std::stoi(full.substr(mark + 1));
  const int decimals = static_cast<int>(mantissa.size() - mantissa.find('.')) - 1;
  const std::string scientific =
      mantissa.substr(0, mantissa.size() - (decimals == 0 ? 1 : 0)) + full.substr(mark);
  const std::string fixed = fmt::format("{:.{}f}", value, std::max(0, decimals - exponent));
  return fixed.size() <= scientific.size() ? fixed : scientific;
}

std::string enclosed(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char byte : text) {
    if (byte == '\n') {
      result += "\\n";
    } else if (byte == '\t') {
      result += "\\t";
    } else {
      if (byte == mark || byte == '\\') result += '\\';
      result += byte;
    }
  }
  return result + mark;
}

bool needs_backticks(std::string_view name) {
  static constexpr std::array<std::string_view, 14> reserved{
      "if",    "else", "repeat", "while", "function", "for", "next",
      "break", "in",   "TRUE",   "FALSE", "NULL",     "Inf", "NA"};
  return name.empty() || name.starts_with('_') || number_length(name) > 0 ||
         name_length(name) < name.size() || name == "NaN" ||
         std::ranges::find(reserved, name) != reserved.end();
}

std::string spelled_name(std::string_view name) {
  return needs_backticks(name) ? enclosed(name, '`') : std::string(name);
}

std::string spelled_operator(const std::string& symbol) {
  const bool tight =
      symbol == "^" || symbol == ":" || symbol == "/" || symbol == "%%" || symbol == "%/%";
  return tight ? symbol : " " + symbol + " ";
}

std::string spelled(const Expression& node, bool exactly) {
  std::string text;
  switch (node.kind) {
    case Kind::number:
      // `text` holds the L of an integer such as 2L.
      return exactly ? fmt::format("{}", node.number) : r_number(node.number) + node.text;
    case Kind::boolean:
      if (node.is_na()) return "NA";
      return node.number == 0 ? "FALSE" : "TRUE";
    case Kind::label:
      return enclosed(node.text, '"');
    case Kind::name:
      return spelled_name(node.text);
    case Kind::brackets:
      return "(" + spelled(node.arguments[0], exactly) + ")";
    case Kind::unary:
      return node.text + spelled(node.arguments[0], exactly);
    case Kind::call:
      for (const Expression& argument : node.arguments) {
        if (!text.empty()) text += ", ";
        if (!argument.tag.empty()) text += spelled_name(argument.tag) + " = ";
        text += spelled(argument, exactly);
      }
      return node.text + "(" + text + ")";
    case Kind::chain:
      for (const Expression& argument : node.arguments) {
        if (!text.empty()) text += spelled_operator(argument.tag);
        text += spelled(argument, exactly);
      }
      break;
  }
  return text;
}

std::size_t named_parameter(const Expression& call, const Expression& argument,
                            std::initializer_list<std::string_view> parameters) {
  const auto* found = std::ranges::find(parameters, argument.tag);
  const auto begun = [&](std::string_view name) { return name.starts_with(argument.tag); };
  if (found == parameters.end() && std::ranges::count_if(parameters, begun) == 1) {
    found = std::ranges::find_if(parameters, begun);
  }
  if (found == parameters.end()) {
    const std::vector<std::string> names(parameters.begin(), parameters.end());
    argument.refuse(fmt::format("{}() has no argument {}. It takes {}.", call.text,
                                quote(argument.tag), quoted_list(names)));
  }
  return found - parameters.begin();
}

}  // namespace

std::string deparse(const Expression& expression) { return spelled(expression, false); }

std::string deparse_exactly(const Expression& expression) { return spelled(expression, true); }

void for_each_name(Expression& expression, const std::function<void(Expression&)>& visit) {
  if (expression.kind == Kind::name) visit(expression);
  for (Expression& argument : expression.arguments) for_each_name(argument, visit);
}

std::vector<std::string> names_in(Expression expression) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for_each_name(expression, [&](const Expression& name) {
    if (seen.insert(name.text).second) names.push_back(name.text);
  });
  return names;
}

std::vector<const Expression*> match_arguments(const Expression& call,
                                               std::initializer_list<std::string_view> parameters,
                                               std::size_t required) {
  std::vector<const Expression*> matched(parameters.size());
  for (const Expression& argument : call.arguments) {
    if (argument.tag.empty()) continue;
    const Expression*& slot = matched[named_parameter(call, argument, parameters)];
    if (slot)
      argument.refuse(fmt::format("{}() is given {} twice.", call.text, quote(argument.tag)));
    slot = &argument;
  }
  for (const Expression& argument : call.arguments) {
    if (!argument.tag.empty()) continue;
    const auto slot = std::ranges::find(matched, nullptr);
    if (slot == matched.end()) {
      argument.refuse(
          fmt::format("{}() takes at most {}.", call.text, counted(parameters.size(), "argument")));
    }
    *slot = &argument;
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (matched[i]) continue;
    call.refuse(
        fmt::format("{}() needs its argument {}.", call.text, quote(parameters.begin()[i])));
  }
  return matched;
}

}  // namespace oddsmith
