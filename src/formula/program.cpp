#include "formula/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fill.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formula/label_comparison.hpp"
#include "formula/labels.hpp"
#include "formula/operations.hpp"
#include "oddsmith/error.hpp"
#include "table/values.hpp"

namespace oddsmith {
namespace {

using Kind = Expression::Kind;
constexpr double not_available = std::numeric_limits<double>::quiet_NaN();

Program constant(double value, ColumnType type = ColumnType::number) {
  return {.run =
              [value](const Rows& rows, double* out) {
                fill_rows(out, rows.count, [=](std::size_t) { return value; });
                return out;
              },
          .type = type};
}

/// `map` takes one value to another.
template <class Map>
Program mapped(Program argument, ColumnType type, Map map) {
  return {.run =
              [run = std::move(argument.run), map = std::move(map)](const Rows& rows, double* out) {
                const double* values = run(rows, out);
                for (std::size_t i = 0; i < rows.count; ++i) out[i] = map(values[i]);
                return out;
              },
          .scratch_blocks = argument.scratch_blocks,
          .type = type};
}

/// Gives each of a category's labels a value.
Program looked_up(Program codes, std::vector<double> table, ColumnType type = ColumnType::number,
                  double if_missing = not_available) {
  return mapped(std::move(codes), type, [table = std::move(table), if_missing](double code) {
    return code >= 0 && code < table.size() ? table[static_cast<std::size_t>(code)] : if_missing;
  });
}

/// Operations applied in turn to a running result.
class Fold {
 public:
  explicit Fold(Program first) : first_(std::move(first)) {}

  Fold& then(std::string_view name) { return then(*find_operation(name, 1), {}); }
  Fold& then(std::string_view name, Program right) {
    return then(*find_operation(name, 2), std::move(right));
  }

  Program finish() {
    return {.run =
                [first = std::move(first_.run), steps = std::move(steps_)](const Rows& rows,
                                                                           double* out) {
                  const double* left = first(rows, out);
                  for (const auto& [apply, right] : steps) {
                    apply(left, right.run ? right.run(rows, out + Rows::most) : nullptr, rows.count,
                          out);
                    left = out;
                  }
                  return left;
                },
            .scratch_blocks = first_.scratch_blocks,
            .type = first_.type};
  }

 private:
  Fold& then(const Operation& operation, Program right) {
    first_.scratch_blocks = std::max(first_.scratch_blocks, right.scratch_blocks + 1);
    first_.type = operation.result;
    steps_.emplace_back(operation.apply, std::move(right));
    return *this;
  }

  Program first_;
  std::vector<std::pair<Operation::Apply, Program>> steps_;
};

const Expression& unwrapped(const Expression& node) {
  const Expression* inner = &node;
  while (inner->kind == Kind::brackets) inner = &inner->arguments.front();
  return *inner;
}

bool is_comparison(const Expression& chain) {
  return std::string_view("=!<>").find(chain.arguments[1].tag.front()) != std::string_view::npos;
}

std::span<const Expression> members_of(const Expression& set) {
  return set.is_call("c") ? std::span(set.arguments) : std::span(&set, 1);
}

[[noreturn]] void refuse_function(const Expression& call) {
  const std::string& name = call.text;
  std::vector<std::string> whole_terms{"factor", "as.factor", "poly", "ns", "offset"};
  if (name == "splines::ns" || std::ranges::find(whole_terms, name) != whole_terms.end()) {
    call.refuse(fmt::format("{}() makes a whole term, so it cannot stand here.", name));
  }
  if (name == "cbind") call.refuse("cbind(successes, failures) can only be the whole outcome.");
  if (name == "c") call.refuse("c() can only list knots, or values after %in%.");
  if (name == "relevel") call.refuse("To choose a reference level, use --reference COLUMN=LEVEL.");
  if (name == "C") call.refuse("To treat a column as categories, write factor() in place of C().");
  if (name == "ln") call.refuse("The natural logarithm is log().");
  std::vector<std::string> known = std::move(whole_terms);
  known.insert(known.end(), {"I", "scale", "cbind"});
  std::ranges::move(function_names(), std::back_inserter(known));
  call.refuse(unknown_name(name, known, "function"));
}

class Compiler {
 public:
  Compiler(const Table& table, const BindingRules& rules) : table_(table), rules_(rules) {}

  Program any(const Expression& node) {
    switch (node.kind) {
      case Kind::number:
        return constant(node.number);
      case Kind::boolean:
        return constant(node.number, ColumnType::boolean);
      case Kind::label:
        node.refuse("A quoted label can only be compared with a column of text.");
      case Kind::name:
        return column(node);
      case Kind::brackets:
        return any(node.arguments[0]);
      case Kind::unary:
        return Fold(number(node.arguments[0])).then(node.text).finish();
      case Kind::call:
        return call(node);
      case Kind::chain:
        break;
    }
    if (is_comparison(node)) return comparison(node);
    if (node.is_chain("%in%") && node.arguments.size() == 2) return membership(node);
    Fold fold(number(node.arguments[0]));
    for (const Expression& argument : std::span(node.arguments).subspan(1)) {
      if (argument.tag == "%in%") node.refuse("Put brackets around what stands before %in%.");
      if (argument.tag == ":") node.refuse("Inside a call, write a product with * in place of :.");
      fold.then(argument.tag, number(argument));
    }
    return fold.finish();
  }

  Program number(const Expression& node) { return as_number(any(node), node); }

  std::vector<std::size_t> sources;

 private:
  const Field& field_of(const Program& column) const {
    return table_.fields()[column.sources.front()];
  }

  Program column(const Expression& name) {
    const std::size_t field = name.place.blame([&] { return table_.find(name.text); });
    if (std::ranges::find(sources, field) == sources.end()) sources.push_back(field);
    return column_program(table_, field);
  }

  Program as_number(Program program, const Expression& node) const {
    if (program.type != ColumnType::category) return program;
    const Field& field = field_of(program);
    std::vector<double> numbers;
    for (const std::string& label : field.labels) {
      const auto number = rules_.new_rows ? label_number(label) : std::nullopt;
      if (!number) {
        node.refuse(fmt::format("Column {} holds text, such as {}, where a number is needed.",
                                quote(field.name), quote(label)));
      }
      numbers.push_back(*number);
    }
    return looked_up(std::move(program), std::move(numbers));
  }

  Program call(const Expression& node) {
    const std::string& name = node.text;
    if (name == "I") return any(*match_arguments(node, {"x"})[0]);
    if (name == "is.na") return Fold(any(*match_arguments(node, {"x"})[0])).then(name).finish();
    if (name == "scale") {
      // A model learns these two constants before it gets here.
      const auto given = match_arguments(node, {"x", "center", "scale"}, 3);
      return Fold(number(*given[0]))
          .then("-", constant(constant_of(*given[1])))
          .then("/", constant(constant_of(*given[2])))
          .finish();
    }
    const bool takes_one = find_operation(name, 1) != nullptr;
    if (!takes_one && !find_operation(name, 2)) refuse_function(node);
    std::vector<const Expression*> given;
    if (name == "log") {
      given = match_arguments(node, {"x", "base"});
    } else {
      given = takes_one ? match_arguments(node, {"x"}) : match_arguments(node, {"x", "y"}, 2);
    }
    Fold fold(number(*given[0]));
    if (given.size() == 1 || !given[1]) return fold.then(name).finish();
    return fold.then(name, number(*given[1])).finish();
  }

  /// The number that a label stands for when it is compared with a column that is not text.
  double label_as_number(const Expression& label, const Program& other) const {
    const auto truth = truth_of(label.text);
    if (truth && other.type == ColumnType::boolean) return *truth ? 1 : 0;
    const auto value = label_number(label.text);
    if (value && rules_.new_rows) return *value;
    // New rows of numbers hold no such label. An empty column is typed as numbers too.
    if (rules_.new_rows) return std::numeric_limits<double>::infinity();
    label.refuse(fmt::format(
        "{} is text, but is compared with {}. Write a number without quotes.", quote(label.text),
        other.column ? "the numbers of column " + quote(field_of(other).name) : "a number"));
  }

  /// For each row a number that is negative, zero or positive as its label is to `label`.
  Program relative_to(Program program, const Expression& label, bool equality) const {
    if (program.type != ColumnType::category) {
      const double value = label_as_number(label, program);
      return Fold(std::move(program)).then("-", constant(value)).finish();
    }
    const Field& field = field_of(program);
    std::vector<double> order =
        equality ? label_matches(field, {&label, 1}, rules_) : date_order(field, label, rules_);
    if (equality) std::ranges::transform(order, order.begin(), std::logical_not<>());
    return looked_up(std::move(program), std::move(order));
  }

  Program comparison(const Expression& node) {
    const Expression& first = unwrapped(node.arguments[0]);
    const Expression& second = unwrapped(node.arguments[1]);
    const std::string& symbol = node.arguments[1].tag;
    const bool equality = symbol == "==" || symbol == "!=";
    if (first.is_na() || second.is_na()) node.refuse("To find missing values, use is.na().");
    Program left = constant(0);
    Program right = constant(0);
    if (second.kind == Kind::label) {
      left = relative_to(any(first), second, equality);
    } else if (first.kind == Kind::label) {
      right = relative_to(any(second), first, equality);
    } else {
      left = any(first);
      right = any(second);
      const bool left_is_text = left.type == ColumnType::category;
      const bool right_is_text = right.type == ColumnType::category;
      if (left_is_text && right_is_text) {
        auto ranks = common_ranks(field_of(left), field_of(right), node, equality, rules_);
        left = looked_up(std::move(left), std::move(ranks.first));
        right = looked_up(std::move(right), std::move(ranks.second));
      } else if (left_is_text != right_is_text && !rules_.new_rows) {
        refuse_number_with_text(field_of(left_is_text ? left : right),
                                left_is_text ? second : first);
      }
    }
    return Fold(as_number(std::move(left), first))
        .then(symbol, as_number(std::move(right), second))
        .finish();
  }

  /// As in R, the result is never missing.
  Program membership(const Expression& node) {
    Program item = any(node.arguments[0]);
    const auto members = members_of(unwrapped(node.arguments[1]));
    const double if_missing = std::ranges::any_of(members, &Expression::is_na) ? 1 : 0;
    const bool labels = std::ranges::find(members, Kind::label, &Expression::kind) != members.end();
    if (item.type == ColumnType::category && (labels || !rules_.new_rows)) {
      auto table = label_matches(field_of(item), members, rules_);
      return looked_up(std::move(item), std::move(table), ColumnType::boolean, if_missing);
    }
    std::vector<double> values;
    for (const Expression& member : members) {
      if (member.kind == Kind::label) {
        values.push_back(label_as_number(member, item));
      } else if (!member.is_na()) {
        std::ranges::copy(constants_of(member), std::back_inserter(values));
      }
      if (values.size() > limits::formula_bytes) member.refuse("This lists too many values.");
    }
    std::ranges::sort(values);
    return mapped(as_number(std::move(item), node), ColumnType::boolean, [=](double value) {
      if (std::isnan(value)) return if_missing;
      return std::ranges::binary_search(values, value) ? 1.0 : 0.0;
    });
  }

  const Table& table_;
  BindingRules rules_;
};

}  // namespace

Program compile(const Expression& expression, const Table& table, const BindingRules& rules) {
  Compiler compiler(table, rules);
  Program program = compiler.any(expression);
  program.sources = std::move(compiler.sources);
  return program;
}

Program compile_numbers(const Expression& expression, const Table& table,
                        const BindingRules& rules) {
  Compiler compiler(table, rules);
  Program program = compiler.number(expression);
  program.sources = std::move(compiler.sources);
  return program;
}

Program column_program(const Table& table, std::size_t field) {
  const ColumnType type = table.fields()[field].type;
  if (type == ColumnType::unread) {
    throw InputError(fmt::format(
        "Column {} was not read: it was not asked for, or holds neither numbers, text nor dates.",
        quote(table.fields()[field].name)));
  }
  Program program{.run =
                      [field](const Rows& rows, double* out) {
                        return read_numbers(rows.batch.columns[field], rows.first, rows.count, out);
                      },
                  .type = type};
  if (type == ColumnType::category) {
    program = mapped(std::move(program), type,
                     [](double code) { return code < 0 ? not_available : code; });
  }
  program.column = field;
  program.sources = {field};
  return program;
}

double constant_of(const Expression& expression) {
  if (!names_in(expression).empty()) expression.refuse("A constant is needed here, not a column.");
  const Program program = compile(expression, Table());
  std::vector<double> scratch(program.scratch_blocks * Rows::most);
  const double value = *program.run({Batch(), 0, 1}, scratch.data());
  if (!std::isfinite(value)) expression.refuse("A finite number is needed here.");
  return value;
}

std::vector<double> constants_of(const Expression& expression) {
  std::vector<double> values;
  for (const Expression& listed : members_of(unwrapped(expression))) {
    const Expression& member = unwrapped(listed);
    if (!member.is_chain(":") || member.arguments.size() > 2) {
      values.push_back(constant_of(member));
      continue;
    }
    const double from = constant_of(member.arguments[0]);
    const double span = constant_of(member.arguments[1]) - from;
    if (values.size() + std::abs(span) > limits::formula_bytes) {
      member.refuse("This lists too many values. Compare with >= and <= instead.");
    }
    for (int step = 0; step <= std::abs(span); ++step) {
      values.push_back(from + std::copysign(step, span));
    }
  }
  return values;
}

}  // namespace oddsmith
