#include <fmt/core.h>

#include <numeric>
#include <random>

#include "frame/rows.hpp"
#include "support/live_r.hpp"

namespace oddsmith::testing {
namespace {

class RandomFormulas {
 public:
  std::string next() {
    return fmt::format("y ~ {}{}{}", pick({"", "", "", "0 + ", "-1 + "}), terms(3),
                       pick({"", "", "", " - 1", " + 1"}));
  }

 private:
  std::string pick(const Labels& choices) { return choices[random_() % choices.size()]; }

  std::string variable() {
    return pick({"a", "b", "f", "f", "g", "g", "p", "`my x`", "지역", "factor(k)", "log(a)",
                 "I(a>1.5)", "I(b^2/10)", "poly(b,2)", "ns(a,df=2)", "scale(b)"});
  }

  /// Never empty, since a product with no terms on one side is refused.
  std::string terms(int depth) {
    const auto kind = random_() % 10;
    if (depth == 0 || kind == 0) return variable();
    const std::string left = terms(depth - 1);
    const std::string right = terms(random_() % depth);
    if (kind == 1) return fmt::format("({} + a + g)^{}", right, pick({"2", "3"}));
    if (kind == 2) {
      const std::string removed = variable() + pick({"", ":f"});
      return fmt::format("({} + k - {})", left, removed);
    }
    if (kind == 3 && depth == 3) return fmt::format("(. - {})", right);
    const std::string joined = left + pick({" + ", " + ", "*", ":", ":", "/", " %in% "}) + right;
    return random_() % 2 == 0 ? joined : "(" + joined + ")";
  }

  std::mt19937 random_{20};  // NOLINT(bugprone-random-generator-seed): tests must repeat.
};

struct Column {
  std::string name;
  Numbers values;
};

std::vector<Column> model_matrix(const Frame& frame) {
  const AllRows rows = read_all(frame);
  std::vector<Column> all;
  for (const Term& term : frame.encoding()->terms) {
    std::vector<Column> columns{
        {term.parts.empty() ? term.label : "", Numbers(rows.outcome.size(), 1)}};
    for (const TermPart& part : term.parts) {
      const Variable& variable = frame.encoding()->variables[part.variable];
      const Labels& suffixes = variable.is_factor() ? variable.levels : variable.suffixes;
      std::vector<Column> wider;
      for (std::size_t k = variable.is_factor() && !part.all_levels ? 1 : 0; k < suffixes.size();
           ++k) {
        for (Column column : columns) {
          column.name += (column.name.empty() ? "" : ":") + variable.name + suffixes[k];
          for (std::size_t i = 0; i < column.values.size(); ++i) {
            column.values[i] *= variable.is_factor()
                                    ? static_cast<double>(rows.codes[variable.position][i] == k)
                                    : rows.numbers[variable.position + k][i];
          }
          wider.push_back(std::move(column));
        }
      }
      columns = std::move(wider);
    }
    all.insert(all.end(), columns.begin(), columns.end());
  }
  return all;
}

TEST(ModelMatrix, EqualsRsForRandomFormulas) {
  Labels formulas(400);
  RandomFormulas random;
  for (std::string& formula : formulas) formula = random.next();
  // A weighted sum of each column stands for its values, which would be megabytes of JSON.
  const auto answer = run_r(R"r(
    library(splines)
    Sys.setlocale("LC_COLLATE", "C")
    set.seed(1)
    draw <- function(values) sample(rep_len(values, 60))
    data <- data.frame(y = draw(0:1), a = c(NA, runif(59, 1, 2)), b = rnorm(60), f = draw(c("u", "v", "W")),
                       g = draw(c("m", "n")), p = draw(c(TRUE, FALSE)), `my x` = rnorm(60), k = draw(c(10, 2, 0.5)),
                       `지역` = draw(c("서울", "부산")), check.names = FALSE)
    weights <- runif(60, 1, 2)
    list(data = data, weights = weights, matrices = lapply(input, function(formula) {
      # R drops rows for a variable that was removed, and oddsmith does not.
      frame <- model.frame(as.formula(formula), data, na.action = na.pass)
      x <- model.matrix(terms(frame), frame)
      x <- x[complete.cases(x), , drop = FALSE]
      list(names = I(colnames(x)), sums = I(colSums(x * weights[seq_len(nrow(x))])))
    }))
  )r",
                            formulas);
  const Table table = table_from_r(answer["data"]);
  const Numbers weights = answer["weights"];
  for (std::size_t k = 0; k < formulas.size(); ++k) {
    SCOPED_TRACE(formulas[k]);
    Labels names;
    Numbers sums;
    for (const Column& column : model_matrix(learn(formulas[k], table))) {
      names.push_back(column.name);
      sums.push_back(
          std::inner_product(column.values.begin(), column.values.end(), weights.begin(), 0.0));
    }
    ASSERT_EQ(names, answer["matrices"][k]["names"].get<Labels>());
    ASSERT_THAT(sums, ::testing::Pointwise(::testing::DoubleNear(1e-9),
                                           answer["matrices"][k]["sums"].get<Numbers>()));
  }
}

}  // namespace
}  // namespace oddsmith::testing
