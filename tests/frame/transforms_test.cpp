#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "design/quantiles.hpp"
#include "frame/rows.hpp"
#include "kernels/scan.hpp"
#include "support/live_r.hpp"

namespace oddsmith::testing {
namespace {

void expect_columns(const AllRows& rows, const nlohmann::ordered_json& expected) {
  ASSERT_EQ(rows.numbers.size(), expected.size());
  for (std::size_t j = 0; j < expected.size(); ++j) {
    ASSERT_EQ(rows.numbers[j].size(), expected[j].size());
    for (std::size_t i = 0; i < expected[j].size(); ++i) {
      const double value = expected[j][i];
      ASSERT_NEAR(rows.numbers[j][i], value, 1e-10 * (1 + std::abs(value))) << i << ", " << j;
    }
  }
}

// R learns from the rows repeated by their weights, including those that `gap` then drops.
TEST(Transforms, AgreeWithROnTrainingAndNewRows) {
  const Labels terms{"scale(lwt)",
                     "scale(lwt, center = FALSE)",
                     "scale(lwt, scale = FALSE)",
                     "scale(log(lwt), center = 4)",
                     "scale(lwt, center = -3, scale = 7)",
                     "poly(age)",
                     "poly(age, 2)",
                     "poly(lwt, degree = 6)",
                     "poly(age + 1e5, 3)",
                     "poly(lwt * 1e-20, 4)",
                     "poly(age, 3, raw = TRUE)",
                     "ns(age)",
                     "ns(age, 1)",
                     "ns(age, 2)",
                     "ns(age, df = 3)",
                     "splines::ns(lwt, df = 4)",
                     "ns(lwt, df = 9)",
                     "ns(log(lwt), 5)",
                     "ns(age, intercept = TRUE)",
                     "ns(age, df = 3, intercept = TRUE)",
                     "ns(age, df = 5, intercept = TRUE)",
                     "ns(age, knots = c(30, 20))",
                     "ns(age, knots = c(20, 20, 30))",
                     "ns(age, knots = 25, Boundary.knots = c(18, 35))",
                     "ns(lwt, df = 4, Boundary.knots = c(100, 200))"};
  const auto answer = run_r(R"r(
    library(splines)
    data <- transform(MASS::birthwt, w = ftv %% 4, gap = ifelse(race == 2, NA, 0))
    new <- data.frame(age = c(1, 14, 22.5, 45, 80), lwt = c(10, 80, 130, 250, 400))
    columns <- function(term, training) {
      frozen <- terms(model.frame(reformulate(term, intercept = FALSE), training))
      lapply(list(data[!is.na(data$gap), ], new), function(rows) model.matrix(frozen, model.frame(frozen, rows)))
    }
    list(data = data, new = new, plain = lapply(input, columns, data),
         weighted = lapply(input, columns, data[rep(seq_len(nrow(data)), data$w), ]))
  )r",
                            terms);
  const Table table = table_from_r(answer["data"]);
  Table fresh = table_from_r(answer["new"]);
  fresh.add("gap", Numbers(fresh.rows(), 0.0));
  for (const std::string kind : {"plain", "weighted"}) {
    ModelOptions options;
    (kind == "plain" ? options.sampling_weights : options.weights) = "w";
    for (std::size_t k = 0; k < terms.size(); ++k) {
      SCOPED_TRACE(kind + " " + terms[k]);
      const Frame frame = learn("low ~ offset(gap) + " + terms[k], table, options);
      expect_columns(read_all(frame), answer[kind][k][0]);
      expect_columns(read_all(Frame::for_prediction(frame.encoding(), fresh)), answer[kind][k][1]);
    }
  }
}

TEST(Quantiles, EqualThoseOfTheSortedCopies) {
  std::mt19937_64 random(7);  // NOLINT(bugprone-random-generator-seed): tests must repeat.
  std::normal_distribution normal;
  const std::vector<std::function<double()>> kinds{
      [&] { return normal(random); }, [&] { return std::round(3 * normal(random)); },
      [&] { return 1.7e9 + 1e-5 * normal(random); },
      [&] { return std::copysign(std::exp(100 * normal(random)), normal(random)); }};
  const Numbers shares{0, 0.1, 1.0 / 3, 0.5, 0.999, 1};
  for (const auto& draw : kinds) {
    Numbers values(60'000);
    Numbers weights;
    Numbers copies;
    for (double& value : values) {
      value = draw();
      weights.push_back(1 + random() % 2);
      copies.insert(copies.end(), static_cast<std::size_t>(weights.back()), value);
    }
    std::ranges::sort(copies);
    const Sample sample{3, [&](std::size_t piece, const Sample::Visitor& visit) {
                          visit(std::span(values).subspan(piece * 20'000, 20'000),
                                &weights[piece * 20'000]);
                        }};
    const Numbers found = quantiles(sample, shares);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const double index = (copies.size() - 1) * shares[k];
      const double below = copies[static_cast<std::size_t>(std::floor(index))];
      const double above = copies[static_cast<std::size_t>(std::ceil(index))];
      EXPECT_NEAR(found[k], std::lerp(below, above, index - std::floor(index)),
                  1e-10 * (above - below) + 2e-16 * std::abs(below));
    }
  }
}

void check_scans(std::size_t count, std::size_t spot) {
  std::vector<std::int32_t> codes(count, 3);
  codes[count - 1 - spot] = 9;
  codes[spot] = -2;
  Numbers values(codes.begin(), codes.end());
  const auto expected = ::testing::FieldsAre(-2, std::ranges::max(values),
                                             std::reduce(values.begin(), values.end()), true, true);
  ASSERT_THAT(extent_of(codes.data(), count), expected);
  ASSERT_THAT(extent_of(values.data(), count), expected);
  std::vector<std::int32_t> converted(count);
  ASSERT_TRUE(to_codes(values.data(), count, converted.data()));
  ASSERT_EQ(converted, codes);
  for (const double odd : {1e-300, -0.5, 1e308, na, -std::numeric_limits<double>::infinity()}) {
    values[spot] = odd;
    ASSERT_EQ(first_beyond(values.data(), count), std::isfinite(odd) ? count : spot);
    ASSERT_FALSE(to_codes(values.data(), count, converted.data()));
    ASSERT_EQ(extent_of(values.data(), count).finite, std::isfinite(odd));
    ASSERT_EQ(extent_of(values.data(), count).whole, odd == 1e308);
  }
}

template <class T>
void check_transpose(std::size_t rows, std::size_t columns) {
  const std::size_t stride = columns + 1;
  std::vector<T> matrix(rows * stride);
  std::iota(matrix.begin(), matrix.end(), 0);
  Numbers out(columns * (rows + 1), -1);
  transpose(matrix.data(), rows, columns, stride, out.data(), rows + 1);
  for (std::size_t k = 0; k < out.size(); ++k) {
    const std::size_t row = k % (rows + 1);
    const std::size_t column = k / (rows + 1);
    ASSERT_EQ(out[k], row < rows ? matrix[row * stride + column] : -1);
  }
}

TEST(Scan, SeesEveryPositionOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const std::size_t count : {1, 2, 7, 16, 37}) {
      for (std::size_t spot = 0; spot < count; ++spot) check_scans(count, spot);
      for (const std::size_t columns : {2, 4, 11}) {
        check_transpose<double>(count, columns);
        check_transpose<float>(count, columns);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace oddsmith::testing
