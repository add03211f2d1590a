#include "oddsmith/evaluate.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "oddsmith/present.hpp"
#include "support/live_r.hpp"
#include "support/refusal.hpp"

namespace oddsmith {
namespace {

using Json = nlohmann::ordered_json;
using Numbers = std::vector<double>;
using ::testing::Contains;
using ::testing::HasSubstr;

/// Starting R and caret takes seconds, so one run serves every test.
const Json& from_r() {
  static const Json json = testing::run_r(R"(
    Sys.setenv(TZ = "UTC")  # or loading caret asks the system
    exact <- glm.control(epsilon = 1e-14, maxit = 100)
    overall <- function(m) with(as.list(m$overall), list(
      accuracy = Accuracy, accuracy_low = AccuracyLower, accuracy_high = AccuracyUpper,
      no_information_rate = AccuracyNull, accuracy_p_value = AccuracyPValue, kappa = Kappa,
      mcnemar_p_value = McnemarPValue))
    rates <- function(x) setNames(
      as.list(x[c("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value", "F1", "Balanced Accuracy")]),
      c("sensitivity", "specificity", "ppv", "npv", "f1", "balanced_accuracy"))
    line <- function(y, logit, w = rep(1, length(y))) list(
      intercept = coef(glm(y ~ offset(logit), quasibinomial, weights = w, control = exact))[[1]],
      slope = coef(glm(y ~ logit, quasibinomial, weights = w, control = exact))[[2]])
    precision <- function(y, p, w) weighted.mean(
      sapply(p[y == 1], function(at) weighted.mean(y[p >= at], w[p >= at])), w[y == 1])

    train <- MASS::Pima.tr
    test <- transform(MASS::Pima.te, w = 1 + npreg %% 3, share = bmi / 30)
    model <- glm(type ~ I(glu > 120) + npreg, binomial, train, control = exact)
    logit <- unname(predict(model, test)); p <- plogis(logit); y <- as.numeric(test$type == "Yes")
    m <- caret::confusionMatrix(factor(as.numeric(p >= 0.4)), factor(y), positive = "1")
    roc <- as.numeric(pROC::ci.auc(pROC::roc(y, p, direction = "<", quiet = TRUE)))
    tenth <- droplevels(cut(p, c(-1, unique(quantile(p, 1:10 / 10)))))
    expected <- xtabs(cbind(p, 1 - p) ~ tenth)
    held_out <- list(
      metrics = c(overall(m), rates(m$byClass), mcc = cor(y, p >= 0.4)),
      auc = list(conf_low = roc[1], estimate = roc[2], conf_high = roc[3]),
      brier = mean((y - p)^2), log_loss = -mean(dbinom(y, 1, p, log = TRUE)),
      average_precision = precision(y, p, y * 0 + 1), calibration = line(y, logit),
      hosmer_lemeshow = list(statistic = sum((xtabs(cbind(y, 1 - y) ~ tenth) - expected)^2 / expected),
                             df = nlevels(tenth)))
    weighted <- function(w, logit, cutoff, p = plogis(logit), called = p >= cutoff) list(
      metrics = list(accuracy = weighted.mean(y == called, w), ppv = weighted.mean(y[called], w[called]),
                     mcc = cov.wt(cbind(y, called), w, cor = TRUE)$cor[1, 2], accuracy_low = NA,
                     mcnemar_p_value = NA),
      brier = weighted.mean((y - p)^2, w), average_precision = precision(y, p, w),
      calibration = line(y, logit, w), hosmer_lemeshow = list(statistic = NA))
    population <- weighted(ifelse(y == 1, 0.05 / mean(y), 0.95 / (1 - mean(y))),
                           logit + qlogis(0.05) - qlogis(mean(train$type == "Yes")), 0.05)

    flowers <- nnet::multinom(Species ~ Sepal.Width, iris, trace = FALSE, reltol = 1e-16, maxit = 1000)
    k <- caret::confusionMatrix(predict(flowers), iris$Species)
    chances <- fitted(flowers); is <- model.matrix(~ 0 + Species, iris)
    list(train = train, test = test, repeated = test[rep(seq_along(y), test$w), ], y = y, p = p,
         held_out = held_out, population = population, survey = weighted(test$share, logit, 0.4),
         iris = iris, setosa = rates(k$byClass[1, ]), table = as.vector(k$table),
         flowers = list(metrics = c(overall(k), rates(colMeans(k$byClass))),
                        brier = mean(rowSums((chances - is)^2)), log_loss = -mean(log(chances[is == 1])),
                        auc = list(estimate = mean(sapply(1:3, function(j) pROC::auc(
                          is[, j], chances[, j], direction = "<", quiet = TRUE))))))
  )");
  return json;
}

Table table_of(const char* name) { return testing::table_from_r(from_r()[name]); }

Json json_of(const Evaluation& evaluation) {
  return Json::parse(render(present(evaluation), Format::json));
}

void expect_within(const Json& expected, const Evaluation& evaluation, double tolerance = 1e-7) {
  const Json ours = json_of(evaluation).flatten();
  const Json wanted = expected.flatten();
  for (const auto& [path, value] : wanted.items()) {
    if (value.is_number() && ours.at(path).is_number()) {
      EXPECT_NEAR(ours[path], value, tolerance * std::abs(value.get<double>())) << path;
    } else {
      EXPECT_EQ(ours.at(path), value) << path;
    }
  }
}

Model pima_model(const ModelOptions& options = {}) {
  return fit("type ~ I(glu > 120) + npreg", table_of("train"), options).model();
}

TEST(Evaluate, NewRowsAgreeWithCaretAndPRoc) {
  expect_within(from_r()["held_out"], evaluate(pima_model(), table_of("test"), {.cutoff = "0.4"}));
}

TEST(Evaluate, PlainProbabilitiesDoToo) {
  expect_within(from_r()["held_out"], evaluate(from_r()["y"].get<Numbers>(),
                                               from_r()["p"].get<Numbers>(), {.cutoff = "0.4"}));
}

TEST(Evaluate, FrequenciesActAsRepeatedRows) {
  const Model model = pima_model();
  for (const char* rule : {"0.3", "prevalence", "mcc", "cost:4:1"}) {
    expect_within(json_of(evaluate(model, table_of("repeated"), {.cutoff = rule})),
                  evaluate(model, table_of("test"), {.cutoff = rule}, {.weights = "w"}), 1e-10);
  }
}

TEST(Evaluate, SamplingWeightsWithholdIntervals) {
  const Evaluation result =
      evaluate(pima_model(), table_of("test"), {.cutoff = "0.4"}, {.sampling_weights = "share"});
  expect_within(from_r()["survey"], result);
  EXPECT_TRUE(std::isnan(result.auc.conf_low));
}

TEST(Evaluate, ClustersWithholdIntervals) {
  const Evaluation result = evaluate(fit("type ~ glu", table_of("train"), {.cluster = "age"}));
  EXPECT_GT(result.auc.estimate, 0.5);
  EXPECT_TRUE(std::isnan(result.auc.conf_low) && std::isnan(result.metrics.accuracy_low));
  EXPECT_THAT(result.notes, Contains(HasSubstr("cluster")));
}

TEST(Evaluate, APrevalenceWeightsEveryMetricButNotTheCounts) {
  const Evaluation result =
      evaluate(pima_model({.prevalence = 0.05}), table_of("test"), {.cutoff = "prevalence"});
  expect_within(from_r()["population"], result);
  expect_within({{"auc", from_r()["held_out"]["auc"]}, {"cutoff", 0.05}}, result);
  EXPECT_EQ(result.confusion.tp + result.confusion.fn, 109);
}

TEST(Evaluate, CaseControlAloneGivesNoRisks) {
  const Model model = pima_model({.case_control = true});
  const Json json = json_of(evaluate(model, table_of("test"), {.cutoff = "youden"}));
  for (const auto& [name, value] : json["metrics"].items()) {
    EXPECT_EQ(value.is_number(), name == "sensitivity" || name == "specificity") << name;
  }
  EXPECT_TRUE(json["brier"].is_null() && json["calibration"]["intercept"].is_null());
  for (const char* rule : {"mcc", "f1", "prevalence", "cost:2:1"}) {
    EXPECT_THAT(testing::refusal([&] { evaluate(model, table_of("test"), {.cutoff = rule}); }),
                HasSubstr("--prevalence"));
  }
}

TEST(Evaluate, ManyClassesAgreeWithCaret) {
  const Fit flowers = fit("Species ~ Sepal.Width", table_of("iris"));
  const Evaluation result = evaluate(flowers);
  expect_within(from_r()["flowers"], result, 1e-6);
  expect_within({{"classes", Json::array({from_r()["setosa"]})}}, result);
  EXPECT_THAT(result.class_confusion.values(),
              ::testing::ElementsAreArray(from_r()["table"].get<Numbers>()));
  EXPECT_THAT(testing::refusal([&] { evaluate(flowers, {.cutoff = "0.5"}); }),
              HasSubstr("no cut-off"));
}

TEST(Evaluate, ACalibrationLineThatDoesNotExistIsUndefined) {
  const Numbers outcomes{0, 0, 1, 1};
  for (const auto& [probabilities, reason] : {std::pair{Numbers{0, 0.6, 0.4, 1}, "exactly 0 or 1"},
                                              {{0.1, 0.2, 0.7, 0.8}, "separate"},
                                              {{0.3, 0.3, 0.3, 0.3}, "same score"}}) {
    const Evaluation result = evaluate(outcomes, probabilities);
    EXPECT_TRUE(std::isnan(result.calibration.slope));
    EXPECT_THAT(result.notes, Contains(HasSubstr(reason)));
  }
}

TEST(Evaluate, OneOutcomeGivesWhatExists) {
  const Evaluation result = evaluate(Numbers{0, 0}, Numbers{0.2, 0.6});
  EXPECT_EQ(result.metrics.specificity, 0.5);
  EXPECT_EQ(result.metrics.mcc, 0);
  EXPECT_TRUE(std::isnan(result.auc.estimate) && std::isnan(result.metrics.sensitivity));
}

TEST(Evaluate, RefusesBadInput) {
  const auto refusal = [](const Numbers& outcomes, const Numbers& p,
                          const EvaluateOptions& options) {
    return testing::refusal([&] { evaluate(outcomes, p, options); });
  };
  EXPECT_THAT(refusal({0, 2}, {0.1, 0.2}, {}), HasSubstr("row 2"));
  EXPECT_THAT(refusal({0, 1}, {undefined, 0.2}, {}), HasSubstr("row 1"));
  EXPECT_THAT(refusal({0, 1}, {0.1}, {}), HasSubstr("one of each"));
  EXPECT_THAT(refusal({1, 1}, {0.1, 0.2}, {.cutoff = "mcc"}), HasSubstr("no cut-off is best"));
  EXPECT_THAT(refusal({0, 1}, {0.1, 0.2}, {.cutoff = "50"}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refusal({0, 1}, {0.1, 0.2}, {.cutoff = "cost:1"}), HasSubstr("two positive"));
  EXPECT_THAT(refusal({0, 1}, {0.1, 0.2}, {.cutoff_step = 0.1}), HasSubstr("no effect"));
}

}  // namespace
}  // namespace oddsmith
