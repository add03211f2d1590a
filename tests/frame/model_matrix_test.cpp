#include <fmt/core.h>

#include <random>

#include "design/tile.hpp"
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

/// Each column's sum, with one weight for each row that is used.
Numbers weighted_sums(const Design& design, const Numbers& weights) {
  const Table& table = design.frame().table();
  const auto batch = table.batch(0);
  TileReader reader(design);
  const Tile& tile = reader.read(*batch, 0, 0, table.rows());
  Numbers by_row(tile.rows());
  auto next = weights.begin();
  for (std::size_t row = 0; row < tile.count; ++row) {
    if (tile.weight(row) > 0) by_row[row] = *next++;
  }
  Numbers by_slot(design.slots());
  kernels::add_transposed_product(tile.x, by_row.data(), by_slot.data());
  Numbers sums(design.columns().columns.size());
  for (std::size_t j = 0; j < sums.size(); ++j) sums[j] = by_slot[design.slot_of(j)];
  return sums;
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
    const Frame frame = learn(formulas[k], table);
    const Design design(frame, frame.own_terms());
    Labels names;
    for (const ModelColumn& column : design.columns().columns) names.push_back(column.name);
    ASSERT_EQ(names, answer["matrices"][k]["names"].get<Labels>());
    ASSERT_THAT(weighted_sums(design, weights),
                ::testing::Pointwise(::testing::DoubleNear(1e-9),
                                     answer["matrices"][k]["sums"].get<Numbers>()));
  }
}

}  // namespace
}  // namespace oddsmith::testing
