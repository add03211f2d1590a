tutorial <- function(fit_with) {
  fit <- eval(substitute(fit_with(y ~ age + dose + site, data = study, family = "binomial")))
  null <- eval(substitute(fit_with(y ~ 1, data = study, family = "binomial")))
  sites <- 4:6
  predicted <- factor(as.integer(fit$fitted.values >= 0.5), 0:1)
  confusion <- caret::confusionMatrix(predicted, factor(fit$y, 0:1), positive = "1")
  list(
    coefficients = summary(fit)$coefficients,
    deviance_test = with(fit, 1 - pchisq(null.deviance - deviance, df.null - df.residual)),
    lrtest = lmtest::lrtest(fit, null),
    waldtest = lmtest::waldtest(fit),
    waldtest_of_terms = lmtest::waldtest(fit, c("dose", "site"), test = "Chisq"),
    confint = suppressMessages(confint(fit)),
    odds_ratios = exp(coef(fit)),
    wald = drop(coef(fit)[sites] %*% solve(vcov(fit)[sites, sites], coef(fit)[sites])),
    confusion = confusion[c("table", "overall", "byClass")]
  )
}

test_that("a script gives the same numbers when glm is changed to oddsmith", {
  # Loading caret asks the system for its time zone, and warns where that fails.
  if (Sys.getenv("TZ") == "") Sys.setenv(TZ = "UTC")
  skip_if_not_installed("lmtest")
  skip_if_not_installed("caret")
  ours <- tutorial(oddsmith)
  theirs <- tutorial(glm)
  # By default glm stops early, and its confint interpolates.
  for (name in names(theirs)) expect_equal(ours[[name]], theirs[[name]], tolerance = 1e-4)
  expect_identical(ours$confusion, theirs$confusion)
})

test_that("glm's order of arguments works", {
  expected <- coef(oddsmith(y ~ age, study))
  expect_identical(coef(oddsmith(y ~ age, binomial, study)), expected)
  expect_identical(coef(oddsmith(y ~ age, binomial(link = "logit"), data = study)), expected)
  expect_identical(coef(oddsmith(y ~ age, family = binomial, study)), expected)
  expect_identical(coef(oddsmith("y ~ age", "binomial", study, maxit = 50)), expected)
  expect_identical(with(study, coef(oddsmith(y ~ age, binomial))), expected)
  expect_identical(coef(update(oddsmith(y ~ dose, binomial, study), . ~ age)), expected)
  wrapper <- function(...) oddsmith(...)
  expect_identical(coef(wrapper(y ~ age, binomial, study)), expected)
  weighted <- coef(oddsmith(y ~ age, study, weights = w))
  expect_identical(coef(oddsmith(y ~ age, study, w)), weighted)
  expect_identical(coef(oddsmith(y ~ age, binomial, study, w)), weighted)
  expect_equal(dim(oddsmith(y ~ age, study, x = TRUE, y = TRUE)$x), c(400, 2))
})

test_that("other families, links and arguments are refused", {
  expect_refusal(oddsmith(y ~ age, study, family = poisson), "not poisson\\(link = \"log\"\\)")
  expect_refusal(oddsmith(y ~ age, binomial("probit"), study), "probit")
  expect_refusal(oddsmith(y ~ age, study, family = quasibinomial()), "quasibinomial")
  expect_refusal(oddsmith(y ~ age, study, family = "gaussian"), "gaussian")
  expect_refusal(oddsmith(y ~ age, study, method = "brglmFit"), "firth = TRUE")
  expect_refusal(oddsmith(y ~ age, study, frith = TRUE), "no argument 'frith'")
  expect_refusal(oddsmith(y ~ age, study, firth = "yes"), "TRUE or FALSE")
  expect_refusal(oddsmith(y ~ age + I(2 * age), study, singular.ok = FALSE), "aliased")
})
