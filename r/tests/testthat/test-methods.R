models <- list(
  plain = both(y ~ age * site + log(dose) + grade, data = study),
  weighted = both(y ~ age + sex + smoker, data = study, weights = w, offset = shift),
  counts = both(cbind(hits, trials - hits) ~ poly(age, 2) + site, data = study, weights = w),
  shares = both(hits / trials ~ age + site, data = study, weights = trials)
)

test_that("residuals and influence are glm's", {
  for (fits in models) {
    for (type in c("deviance", "pearson", "working", "response")) {
      expect_alike(fits, function(fit) residuals(fit, type))
    }
    for (question in list(hatvalues, cooks.distance, rstandard, rstudent, logLik, AIC, BIC)) {
      expect_alike(fits, question)
    }
    expect_alike(fits, function(fit) rstandard(fit, type = "pearson"))
    page <- summarise(fits$ours, NULL, NULL)$document$entries
    expect_equal(page$deviance_residuals_q3, quantile(residuals(fits$theirs), 0.75)[[1L]])
  }
})

test_that("predictions are glm's", {
  rows <- within(study[c(9, 2, 30, 4), ], {
    age[2] <- NA
    site <- as.character(site)
  })
  for (fits in models) {
    for (type in c("link", "response")) {
      expect_alike(fits, function(fit) predict(fit, type = type, se.fit = TRUE))
      expect_alike(fits, function(fit) predict(fit, rows, type = type, se.fit = TRUE))
    }
    expect_equal(predict(fits$ours, rows, na.action = na.omit), predict(fits$theirs, rows)[-2])
    expect_length(predict(fits$ours, study[0, ]), 0)
  }
  expect_alike(both(y ~ 1, data = study), function(fit) predict(fit, rows))
  expect_refusal(predict(models$shares$ours, transform(rows, site = "z")), "new levels: 'z'")
  expect_error(predict(models$shares$ours, transform(rows, age = "old")), "fitted with type")
})

test_that("a prediction that aliased columns leave open is NA", {
  fit <- oddsmith(y ~ age + twice, transform(study, twice = 2 * age))
  expect_warning(found <- predict(fit, data.frame(age = 50, twice = c(100, 90))), "NA for 1 ")
  expect_equal(unname(found), c(sum(coef(fit)[1:2] * c(1, 50)), NA))
})

test_that("profile bounds are where the deviance has risen by the critical value", {
  fits <- both(y ~ age + dose, data = study)
  expect_alike(fits, function(fit) confint(fit, level = 0.9), tolerance = 1e-4)
  expect_alike(fits, confint.default)
  for (bound in confint(fits$ours, "dose")) {
    fixed <- converged_glm(y ~ age + offset(bound * dose), data = study)
    expect_equal(deviance(fixed) - deviance(fits$theirs), qchisq(0.95, 1), tolerance = 1e-6)
  }
})

test_that("anova, drop1 and add1 give glm's tables", {
  aliased <- both(y ~ age + I(2 * age) + site, data = study)
  for (fits in c(models, list(aliased, both(y ~ 0 + site + age, data = study)))) {
    expect_alike(fits, function(fit) anova(fit, test = "Chisq"))
    expect_alike(fits, function(fit) drop1(fit, test = "Chisq"))
    expect_alike(fits, function(fit) add1(fit, ~ . + visits + shift, test = "LRT"))
  }
  expect_alike(models$plain, drop1)
  expect_alike(models$plain, function(fit) anova(fit, test = "Rao"), tolerance = 1e-5)
  expect_alike(models$plain, function(fit) drop1(fit, ~ age + grade, test = "Rao", k = 3), 1e-5)
  expect_refusal(add1(oddsmith(y ~ dose, gappy), "age"), "same rows")
})

test_that("anova compares fits, and gives no p-value to those that are not nested", {
  formulas <- list(y ~ age, y ~ poly(age, 2) + site, y ~ site)
  fits <- list(
    ours = lapply(formulas, oddsmith, data = study),
    theirs = lapply(formulas, function(formula) converged_glm(formula, data = study))
  )
  expect_alike(fits, function(fits) do.call(anova, c(fits, test = "Chisq")))
  expect_warning(table <- anova(fits$ours[[1]], fits$ours[[3]]), "not nested")
  expect_identical(table$`Pr(>Chi)`, c(NA_real_, NA_real_))
  expect_refusal(anova(fits$ours[[1]], oddsmith(y ~ age, gappy)), "same rows")
})

test_that("step takes glm's path", {
  fits <- both(y ~ age * site + dose + sex + visits, data = study)
  expect_alike(fits, function(fit) step(fit, trace = 0)$anova)
  expect_alike(both(y ~ 1, data = study), function(fit) {
    coef(step(fit, ~ age * site + log(dose) + smoker, trace = 0, k = log(400)))
  })
})

test_that("the model's parts can be taken out", {
  fits <- both(y ~ ., data = study[c("y", "age", "site")])
  for (question in list(formula, terms, model.frame, extractAIC)) expect_alike(fits, question)
  expect_alike(fits, function(fit) coef(update(fit, . ~ . - site, subset = age > 45)))
  expect_false(inherits(fits$ours, "glm"))
})

test_that("an odds ratio per interquartile range is given only where a term changes alone", {
  ratios <- oddsmith_odds_ratios(oddsmith(y ~ age + I(age^2) + dose, study))
  expect_equal(ratios$step, c(NA, NA, NA, IQR(study$dose)))
  ratios <- oddsmith_odds_ratios(fit <- oddsmith(y ~ age, study), per = c(age = 10))
  expect_equal(ratios$step_odds_ratio[2], exp(10 * coef(fit)[["age"]]))
})
