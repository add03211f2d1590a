#include "formula/expansion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace oddsmith {
namespace {

using Kind = Expression::Kind;
/// Indices of variables, ascending.
using Product = std::vector<std::size_t>;
using Products = std::vector<Product>;

Product united(const Product& left, const Product& right) {
  Product both;
  both.reserve(left.size() + right.size());
  std::ranges::set_union(left, right, std::back_inserter(both));
  return both;
}

Product all_variables(const Products& terms) {
  std::set<std::size_t> all;
  for (const Product& term : terms) all.insert(term.begin(), term.end());
  return {all.begin(), all.end()};
}

/// Respells each name as its match among `columns`.
void resolve_names(Expression& expression, std::span<const std::string> columns) {
  for_each_name(expression, [&](Expression& name) {
    // As a named argument, T and F are R's short forms, unless a column has that very name.
    if ((name.text == "T" || name.text == "F") && name_length(name.tag) > 0 &&
        std::ranges::find(columns, name.text) == columns.end()) {
      name.kind = Kind::boolean;
      name.number = name.text == "T" ? 1 : 0;
    } else {
      name.text =
          columns[name.place.blame([&] { return find_name(name.text, columns, "column"); })];
    }
  });
}

FormulaVariable variable_of(Expression expression, std::span<const std::string> columns) {
  FormulaVariable variable{.name = deparse(expression)};
  expression.tag.clear();
  resolve_names(expression, columns);
  variable.identity = deparse_exactly(expression);
  variable.expression = std::move(expression);
  return variable;
}

/// Distinct terms, in the order in which they first came.
class TermSet {
 public:
  explicit TermSet(const Expression& origin) : origin_(origin) {}

  void add(Product term) {
    ranks_.try_emplace(std::move(term), added_++);
    if (ranks_.size() > limits::terms) {
      origin_.refuse(fmt::format("This expands to more than {} terms, which is the limit.",
                                 count_text(limits::terms)));
    }
  }

  void add(Products terms) {
    for (Product& term : terms) add(std::move(term));
  }

  void remove(const Products& terms) {
    for (const Product& term : terms) ranks_.erase(term);
  }

  Products in_order() const {
    std::vector<std::pair<std::size_t, const Product*>> ranked;
    ranked.reserve(ranks_.size());
    for (const auto& [term, rank] : ranks_) ranked.emplace_back(rank, &term);
    std::ranges::sort(ranked);
    Products terms;
    terms.reserve(ranked.size());
    for (const auto& entry : ranked) terms.push_back(*entry.second);
    return terms;
  }

 private:
  const Expression& origin_;
  std::map<Product, std::size_t> ranks_;
  std::size_t added_ = 0;
};

class Expander {
 public:
  Expander(std::span<const std::string> columns, std::vector<std::string> outside_dot)
      : columns_(columns), outside_dot_(std::move(outside_dot)) {}

  Products terms_of(const Expression& node) {
    Products terms = unmetered_terms_of(node);
    for (const Product& term : terms) spend(term.size(), node);
    return terms;
  }

  std::vector<FormulaVariable> variables;
  bool intercept = true;

 private:
  Products unmetered_terms_of(const Expression& node) {
    if (node.kind == Kind::name && node.text == ".") return other_columns(node);
    if (node.kind == Kind::name || node.kind == Kind::call) {
      return {{index_of(variable_of(node, columns_))}};
    }
    if (node.kind == Kind::brackets) return terms_of(node.arguments[0]);
    if (node.kind == Kind::number && (node.number == 0 || node.number == 1)) {
      intercept = (node.number == 1) != removing_;
      return {};
    }
    if (node.kind == Kind::unary && node.text == "+") return terms_of(node.arguments[0]);
    if (node.kind == Kind::unary && node.text == "-") {
      removed(node.arguments[0]);
      return {};
    }
    if (node.is_chain("+") || node.is_chain("-")) return sum(node);
    if (node.is_chain("^")) return power(node);
    if (node.kind == Kind::chain) return product(node);
    if (node.kind == Kind::label) {
      node.refuse("A quoted label is not a term. Write a column name bare or in backticks.");
    }
    if (node.kind == Kind::unary) refuse_arithmetic(node);
    node.refuse(
        "The only constants that are terms are 0 and 1. Put arithmetic inside I(), as in "
        "I(x/10), and a column name that is a number in backticks.");
  }

  [[noreturn]] static void refuse_arithmetic(const Expression& node) {
    if (node.is_chain("|")) {
      node.refuse(
          "Random effects are not supported: --cluster allows for groups. For 'or', use I(a | b).");
    }
    node.refuse(fmt::format("To use this as a predictor, write {}.",
                            quote(fmt::format("I({})", deparse(node)))));
  }

  void spend(std::size_t work, const Expression& node) {
    work_ += work;
    if (work_ > limits::expansion_work) {
      node.refuse("The formula takes more steps to multiply out than the limit. Simplify it.");
    }
  }

  std::size_t index_of(FormulaVariable variable) {
    const auto [entry, added] = indices_.try_emplace(variable.identity, variables.size());
    if (added) variables.push_back(std::move(variable));
    return entry->second;
  }

  Products other_columns(const Expression& dot) {
    if (dot_) return *dot_;
    TermSet terms(dot);
    for (const std::string& column : columns_) {
      if (std::ranges::find(outside_dot_, column) != outside_dot_.end()) continue;
      const Expression name{.kind = Kind::name, .text = column, .place = dot.place};
      const std::string spelling = deparse(name);
      terms.add(Product{index_of({spelling, name, spelling})});
    }
    return dot_.emplace(terms.in_order());
  }

  Products removed(const Expression& node) {
    removing_ = !removing_;
    Products terms = terms_of(node);
    removing_ = !removing_;
    return terms;
  }

  Products sum(const Expression& node) {
    TermSet terms(node);
    for (const Expression& argument : node.arguments) {
      if (argument.tag == "-") {
        terms.remove(removed(argument));
      } else {
        terms.add(terms_of(argument));
      }
    }
    return terms.in_order();
  }

  /// R drops a product with an empty side, such as `1:a`, without a word.
  Products operand(const Expression& node) {
    Products terms = terms_of(node);
    if (terms.empty()) {
      node.refuse("This holds no variable to form an interaction with. Put arithmetic inside I().");
    }
    return terms;
  }

  void add_pairs(TermSet& terms, const Products& left, const Products& right,
                 const Expression& node) {
    for (const Product& first : left) {
      for (const Product& second : right) {
        spend(first.size() + second.size(), node);
        terms.add(united(first, second));
      }
    }
  }

  Products product(const Expression& node) {
    for (const Expression& argument : std::span(node.arguments).subspan(1)) {
      const std::string& symbol = argument.tag;
      if (symbol != ":" && symbol != "*" && symbol != "/" && symbol != "%in%") {
        refuse_arithmetic(node);
      }
    }
    Products left = operand(node.arguments[0]);
    for (const Expression& argument : std::span(node.arguments).subspan(1)) {
      const Products right = operand(argument);
      TermSet terms(node);
      if (argument.tag == "*" || argument.tag == "/") terms.add(left);
      if (argument.tag == "*") terms.add(right);
      add_pairs(terms, argument.tag == "/" ? Products{all_variables(left)} : left,
                argument.tag == "%in%" ? Products{all_variables(right)} : right, node);
      left = terms.in_order();
    }
    return left;
  }

  Products power(const Expression& node) {
    const Products base = operand(node.arguments[0]);
    if (base.size() == 1) {
      node.refuse(fmt::format(
          "In a formula ^ forms interactions, so on a lone term it does nothing. For a power, "
          "write I({}).",
          deparse(node)));
    }
    const Expression& order = node.arguments[1];
    if (order.kind != Kind::number || order.number < 1 ||
        order.number != std::floor(order.number)) {
      order.refuse("The order of interactions after ^ must be a whole number, 1 or more.");
    }
    Products result = base;
    const auto rounds = static_cast<std::size_t>(std::min<double>(order.number, base.size()));
    for (std::size_t round = 1; round < rounds; ++round) {
      TermSet terms(node);
      add_pairs(terms, base, result, node);
      result = terms.in_order();
    }
    return result;
  }

  std::span<const std::string> columns_;
  std::vector<std::string> outside_dot_;
  std::optional<Products> dot_;
  std::map<std::string, std::size_t> indices_;
  bool removing_ = false;
  std::size_t work_ = 0;
};

/// Moves offsets out of the terms.
std::vector<FormulaVariable> take_offsets(Products& terms,
                                          const std::vector<FormulaVariable>& variables) {
  std::vector<FormulaVariable> offsets;
  Products others;
  for (Product& term : terms) {
    const auto offset = std::ranges::find_if(
        term, [&](std::size_t index) { return variables[index].expression.is_call("offset"); });
    if (offset == term.end()) {
      others.push_back(std::move(term));
      continue;
    }
    const FormulaVariable& variable = variables[*offset];
    if (term.size() > 1) variable.expression.refuse("An offset cannot be part of an interaction.");
    offsets.push_back(variable);
    offsets.back().expression = *match_arguments(variable.expression, {"object"})[0];
  }
  terms = std::move(others);
  return offsets;
}

/// Main effects first, then interactions of two, and so on; otherwise as they came.
Products by_order(Products terms) {
  std::multimap<std::size_t, Product> sorted;
  for (Product& term : terms) sorted.emplace(term.size(), Product())->second.swap(term);
  std::ranges::move(std::views::values(sorted), terms.begin());
  return terms;
}

/// `holders[v]` lists the earlier terms that hold variable v.
bool lacks_margin(Product term, std::size_t variable,
                  const std::vector<std::vector<const Product*>>& holders) {
  std::erase(term, variable);
  if (term.empty()) return false;
  const std::size_t rarest =
      std::ranges::min(term, {}, [&](std::size_t other) { return holders[other].size(); });
  return std::ranges::none_of(holders[rarest], [&](const Product* earlier) {
    return std::ranges::includes(*earlier, term);
  });
}

}  // namespace

Expansion expand(std::string_view formula, std::span<const std::string> columns,
                 std::span<const std::string> reserved) {
  const Formula parsed = parse_formula(formula);
  Expansion result{.outcome = variable_of(parsed.outcome, columns)};
  if (parsed.outcome.kind == Kind::name) result.outcome.name = parsed.outcome.text;
  std::vector<std::string> outside_dot = names_in(result.outcome.expression);
  outside_dot.insert(outside_dot.end(), reserved.begin(), reserved.end());
  Expander expander(columns, std::move(outside_dot));
  Products terms = expander.terms_of(parsed.predictors);
  result.intercept = expander.intercept;
  result.offsets = take_offsets(terms, expander.variables);
  terms = by_order(std::move(terms));

  std::vector<std::size_t> renumbered(expander.variables.size());
  for (const std::size_t index : all_variables(terms)) {
    FormulaVariable& variable = expander.variables[index];
    if (variable.identity == result.outcome.identity) {
      variable.expression.refuse("The outcome cannot be a predictor too.");
    }
    renumbered[index] = result.variables.size();
    result.variables.push_back(std::move(variable));
  }
  std::vector<std::vector<const Product*>> holders(renumbered.size());
  for (const Product& product : terms) {
    FormulaTerm& term = result.terms.emplace_back();
    for (const std::size_t index : product) {
      if (!term.parts.empty()) term.label += ':';
      term.label += result.variables[renumbered[index]].name;
      term.parts.push_back({renumbered[index], lacks_margin(product, index, holders)});
    }
    for (const std::size_t index : product) holders[index].push_back(&product);
  }
  return result;
}

}  // namespace oddsmith
