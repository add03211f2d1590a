test_that("separation is a warning in R's words, and the other estimates stand", {
  expect_warning(
    fit <- oddsmith(y ~ age + rare, separated),
    "all 7 rows with rare = TRUE are cases.*`firth = TRUE`", class = "oddsmith_warning"
  )
  rest <- converged_glm(y ~ age, data = separated, subset = !rare)
  expect_equal(coef(fit), c(coef(rest), rareTRUE = Inf))
  expect_equal(unname(fitted(fit)[separated$rare]), rep(1, 7))
  expect_equal(unname(residuals(fit, "pearson")[separated$rare]), rep(0, 7))
  expect_equal(hatvalues(fit)[!separated$rare], hatvalues(rest))
  expect_equal(confint(fit)["rareTRUE", 2], Inf)
  expect_equal(drop1(fit)$Deviance[3], deviance(glm(y ~ age, binomial, separated)))
  expect_false(any(grepl("--[a-z]", capture.output(print(fit), print(summary(fit))))))
})

test_that("Firth's estimates are brglm2's", {
  skip_if_not_installed("brglm2")
  fit <- oddsmith(y ~ age + rare, separated, weights = w, firth = TRUE)
  expected <- glm(y ~ age + rare, binomial, separated, w,
                  method = brglm2::brglmFit, epsilon = 1e-10, start = c(0, 0, 0))
  expect_equal(coef(fit), coef(expected), tolerance = 1e-7)
  expect_equal(hatvalues(fit), hatvalues(expected), tolerance = 1e-6)
})

test_that("Firth fits are compared with the larger model's penalty", {
  fit <- oddsmith(y ~ age + rare, separated, firth = TRUE)
  x <- model.matrix(fit)
  penalised <- function(beta) {
    p <- drop(plogis(x %*% beta))
    2 * sum(dbinom(fit$y, 1, p, log = TRUE)) + determinant(crossprod(x, p * (1 - p) * x))$modulus[1]
  }
  control <- list(fnscale = -1, reltol = 1e-14, parscale = c(1, 0.02))
  smaller <- optim(coef(fit)[1:2], function(beta) penalised(c(beta, 0)), control = control)
  expected <- penalised(coef(fit)) - smaller$value
  expect_equal(drop1(fit)["rare", "LRT"], expected, tolerance = 1e-6)
  expect_equal(anova(update(fit, . ~ age), fit)$Deviance[2], expected, tolerance = 1e-6)
  expect_refusal(step(fit, trace = 0), "different penalties")
})

test_that("sandwich errors are the sandwich package's, and only Wald tests go with them", {
  skip_if_not_installed("sandwich")
  plain <- converged_glm(y ~ age + site, data = study, weights = w)
  for (type in c("HC0", "HC1", "HC3")) {
    fit <- oddsmith(y ~ age + site, study, weights = w, vcov = type)
    expect_equal(vcov(fit), sandwich::vcovHC(plain, type), tolerance = 1e-7)
    expect_equal(sandwich::vcovHC(fit, "HC2"), sandwich::vcovHC(plain, "HC2"), tolerance = 1e-7)
  }
  fit <- oddsmith(y ~ age + site, study, weights = w, cluster = group)
  expect_equal(vcov(fit), sandwich::vcovCL(plain, study$group), tolerance = 1e-7)
  expect_identical(vcov(update(fit, cluster = ~group)), vcov(fit))
  expect_identical(vcov(update(fit, cluster = "group")), vcov(fit))
  expect_equal(confint(fit), confint.default(fit))
  expect_equal(drop1(fit)["age", "Wald"], coef(fit)[["age"]]^2 / vcov(fit)["age", "age"])
  expect_refusal(anova(fit, test = "LRT"), "only Wald")
  expect_refusal(confint(fit, ci = "profile"), "`ci = \"profile\"`")
  expect_warning(oddsmith(y ~ age, study, cluster = site), "Few clusters")

  survey <- oddsmith(y ~ age + site, study, sampling_weights = w / 7)
  expect_equal(vcov(survey), sandwich::vcovHC(plain, "HC0") * 400 / 399, tolerance = 1e-7)
  expect_true(is.na(AIC(survey)))
})

test_that("options that clash are refused by their R names", {
  expect_refusal(oddsmith(y ~ age, study, firth = TRUE, cluster = group), "`cluster`")
  expect_refusal(oddsmith(y ~ age, study, w, sampling_weights = w), "`sampling_weights`")
})

test_that("a prevalence shifts the intercept and the risks, and without one there are no risks", {
  plain <- oddsmith(y ~ age, study)
  fit <- update(plain, prevalence = 0.02)
  shift <- qlogis(0.02) - qlogis(mean(study$y))
  expect_equal(coef(fit), coef(plain) + c(shift, 0))
  expect_equal(fit$linear.predictors, plain$linear.predictors + shift)
  expect_equal(predict(fit, study), fit$linear.predictors)
  expect_equal(residuals(fit), residuals(plain))
  expect_refusal(predict(update(plain, case_control = TRUE)), "`prevalence`")
})

test_that("a multinomial fit is nnet's", {
  skip_if_not_installed("nnet")
  fit <- oddsmith(site ~ age + sex, study, family = "multinomial")
  expected <- nnet::multinom(site ~ age + sex, study, reltol = 1e-14, trace = FALSE, Hess = TRUE)
  expect_equal(unname(coef(fit)), c(t(coef(expected))), tolerance = 1e-5)
  expect_equal(vcov(fit), vcov(expected), tolerance = 1e-5)
  expect_equal(fitted(fit), fitted(expected), tolerance = 1e-5)
  expect_equal(predict(fit, study[1:3, ], "response"), fitted(fit)[1:3, ])
  expect_equal(predict(fit)[, "d"], log(fitted(fit)[, "d"] / fitted(fit)[, "b"]))
  expect_equal(AIC(fit), AIC(expected))
  expect_equal(drop1(fit)["sex", "AIC"], AIC(update(expected, . ~ age)), tolerance = 1e-7)
  expect_identical(rownames(summary(fit)$coefficients), names(coef(fit)))
  expect_identical(update(fit, reference = c(site = "c"))$classes, c("c", "b", "a", "d"))
  expect_refusal(residuals(fit), "binary outcome")
})
