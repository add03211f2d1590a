#include "formula/label_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formula/labels.hpp"

namespace oddsmith {
namespace {

/// Whether the text is a start of "2024-03-01 12:30:00" that ends after a number. Only that form
/// sorts as time does.
bool is_sortable_date(std::string_view text) {
  constexpr std::string_view shape = "0000-00-00 00:00:00";
  const auto fits = [](char typed, char wanted) {
    if (wanted == '0') return typed >= '0' && typed <= '9';
    return typed == wanted || (wanted == ' ' && typed == 'T');
  };
  text = text.substr(0, shape.size());
  return std::ranges::equal(text, shape.substr(0, text.size()), fits) && text.size() >= 4 &&
         text.size() % 3 == 1;
}

/// With the time filled in, so that a day and its midnight are equal.
std::string full_date(std::string text) {
  constexpr std::string_view earliest = "0000-01-01 00:00:00";
  std::ranges::replace(text, 'T', ' ');
  return text += earliest.substr(std::min(text.size(), earliest.size()));
}

void require_dates(const Field& field, const Expression& comparison, const BindingRules& rules) {
  if (!field.dates && !rules.new_rows) {
    comparison.refuse(fmt::format(
        "The labels of column {} have no sizes. Use ==, != or %in% c(...).", quote(field.name)));
  }
  const auto odd = std::ranges::find_if_not(field.labels, is_sortable_date);
  if (odd == field.labels.end()) return;
  comparison.refuse(
      fmt::format("Dates can be put in order only in the form 2024-03-01, but column {} holds {}.",
                  quote(field.name), quote(*odd)));
}

}  // namespace

std::vector<double> label_matches(const Field& field, std::span<const Expression> wanted,
                                  const BindingRules& rules) {
  std::multimap<std::string, const Expression*> by_folded;
  for (const Expression& label : wanted) {
    if (label.is_na()) continue;
    if (label.kind != Expression::Kind::label) refuse_number_with_text(field, label);
    by_folded.emplace(fold_case(label.text), &label);
  }
  std::vector<double> matches(field.labels.size());
  std::vector<bool> held(wanted.size());
  const Expression* clash = nullptr;
  std::string_view variant;
  for (std::size_t code = 0; code < matches.size(); ++code) {
    const std::string& text = field.labels[code];
    const auto [begin, end] = by_folded.equal_range(fold_case(text));
    for (auto entry = begin; entry != end; ++entry) {
      if (entry->second->text != text && !merges_case(text, rules.label_case)) continue;
      matches[code] = 1;
      held[entry->second - wanted.data()] = true;
    }
    if (begin != end && matches[code] == 0) {
      clash = begin->second;
      variant = text;
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (held[i] || wanted[i].is_na() || rules.new_rows) continue;
    wanted[i].refuse(
        unknown_name(wanted[i].text, field.labels, "label", " in column " + quote(field.name)));
  }
  if (clash && rules.label_case == LabelCase::refuse) {
    clash->refuse(fmt::format(
        "Column {} holds {}, which differs from {} only in case. {}", quote(field.name),
        quote(variant), quote(clash->text),
        rules.new_rows
            ? "Spell it as the model does."
            : "List both after %in%, or say with --label-case whether to merge or keep them."));
  }
  return matches;
}

std::vector<double> date_order(const Field& field, const Expression& date,
                               const BindingRules& rules) {
  require_dates(field, date, rules);
  if (!is_sortable_date(date.text)) date.refuse("Write a date in the form \"2024-03-01\".");
  const std::string period = full_date(date.text).substr(0, date.text.size());
  std::vector<double> order;
  order.reserve(field.labels.size());
  for (const std::string& label : field.labels) {
    order.push_back(full_date(label).compare(0, period.size(), period));
  }
  return order;
}

std::pair<std::vector<double>, std::vector<double>> common_ranks(const Field& left,
                                                                 const Field& right,
                                                                 const Expression& comparison,
                                                                 bool equality,
                                                                 const BindingRules& rules) {
  const auto key = [&](const std::string& label) {
    if (!equality) return full_date(label);
    return merges_case(label, rules.label_case) ? fold_case(label) : label;
  };
  std::map<std::string, double> ranks;
  for (const Field* field : {&left, &right}) {
    if (!equality) require_dates(*field, comparison, rules);
    for (const std::string& label : field->labels) ranks[key(label)];
  }
  double next = 0;
  for (auto& entry : ranks) entry.second = next++;
  const auto ranks_of = [&](const Field& field) {
    std::vector<double> result;
    result.reserve(field.labels.size());
    for (const std::string& label : field.labels) result.push_back(ranks[key(label)]);
    return result;
  };
  return {ranks_of(left), ranks_of(right)};
}

void refuse_number_with_text(const Field& field, const Expression& number) {
  number.refuse(fmt::format("Column {} holds text, so compare it with a label in quotes: {}.",
                            quote(field.name), quoted_list(field.labels)));
}

}  // namespace oddsmith
