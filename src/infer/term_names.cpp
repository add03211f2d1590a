#include "infer/term_names.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "design/recipe.hpp"

namespace oddsmith {
namespace {

/// Without spaces and backticks, and with an interaction's parts in order.
std::string canonical(std::string_view label) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : fold_case(label)) {
    if (letter == '(') ++depth;
    if (letter == ')') --depth;
    if (letter == ':' && depth == 0) {
      parts.emplace_back();
    } else if (letter != ' ' && letter != '`') {
      parts.back() += letter;
    }
  }
  std::ranges::sort(parts);
  std::string text;
  for (const std::string& part : parts) text += part + ':';
  return text;
}

std::string label_by_columns(const Encoding& encoding, const Term& term) {
  std::string label;
  for (const TermPart& part : term.parts) {
    const std::vector<Source>& sources = encoding.variables[part.variable].recipe->raw_columns();
    if (sources.size() != 1) return {};
    label += (label.empty() ? "" : ":") + sources.front().name;
  }
  return label;
}

bool reads(const Encoding& encoding, const Term& term, const Source& column) {
  return std::ranges::any_of(term.parts, [&](const TermPart& part) {
    return std::ranges::count(encoding.variables[part.variable].recipe->raw_columns(), column.name,
                              &Source::name) > 0;
  });
}

}  // namespace

bool contains(const Encoding& encoding, const Term& outer, const Term& inner) {
  // By name, as a factor with contrasts may be two variables.
  const auto name = [&](const TermPart& part) -> const std::string& {
    return encoding.variables[part.variable].name;
  };
  return !inner.parts.empty() && outer.parts.size() > inner.parts.size() &&
         std::ranges::all_of(inner.parts, [&](const TermPart& part) {
           return std::ranges::count(outer.parts, name(part), name) > 0;
         });
}

std::size_t find_term(const Encoding& encoding, std::string_view name) {
  std::vector<std::string> labels;
  std::vector<std::size_t> by_label;
  std::vector<std::size_t> by_columns;
  const std::string wanted = canonical(name);
  for (const Term& term : encoding.terms) {
    if (canonical(term.label) == wanted) by_label.push_back(labels.size());
    if (!term.parts.empty() && canonical(label_by_columns(encoding, term)) == wanted) {
      by_columns.push_back(labels.size());
    }
    labels.push_back(term.label);
  }
  if (by_label.size() == 1) return by_label.front();
  if (by_label.empty() && by_columns.size() == 1) return by_columns.front();
  return find_name(name, labels, "term");
}

bool stands_alone(const Encoding& encoding, std::size_t term) {
  const std::vector<TermPart>& parts = encoding.terms[term].parts;
  if (parts.size() != 1) return false;
  const Variable& variable = encoding.variables[parts.front().variable];
  if (variable.is_factor() || variable.suffixes.size() != 1) return false;
  for (const Source& column : variable.recipe->raw_columns()) {
    for (std::size_t other = 0; other < encoding.terms.size(); ++other) {
      if (other != term && reads(encoding, encoding.terms[other], column)) return false;
    }
  }
  return true;
}

}  // namespace oddsmith
