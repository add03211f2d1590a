test_that("formulas give glm's columns and numbers", {
  halved <- function(x) x / 2
  formulas <- list(
    y ~ 1,
    y ~ age * site + sex + smoker + visits,
    label ~ halved(age) + cut(dose, c(0, 0.5, 1, Inf)),
    y == 1 ~ grade * age + sex,
    y ~ poly(age, 2) * site + splines::ns(dose, 3),
    y ~ sex:poly(age, 2) + scale(dose) + cbind(visits, shift),
    y ~ 0 + grade + site,
    y ~ 0 + age + smoker:dose,
    y ~ grade + grade:site,
    y ~ site / age + offset(shift),
    y ~ C(site, sum) + C(grade, poly, 1),
    y ~ age + I(2 * age) + dose,
    y ~ age + I(age > 0),
    cbind(hits, trials - hits) ~ age + site
  )
  for (formula in formulas) expect_same_fit(both(formula, data = study))
})

test_that("a model may have an offset and no terms", {
  fit <- oddsmith(y ~ 0 + offset(shift), study)
  expect_equal(deviance(fit), deviance(glm(y ~ 0 + offset(shift), binomial, study)))
})

test_that("contrasts come from the argument, the factor and the options", {
  given <- list(site = "contr.helmert", sex = contr.sum, grade = cbind(trend = c(-1, 0, 2)))
  expect_same_fit(both(y ~ site * sex + grade, data = study, contrasts = given))
  own <- study
  contrasts(own$site) <- contr.treatment(4, base = 3)
  expect_same_fit(both(y ~ site, data = own))
  before <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(before))
  fits <- both(y ~ site + smoker, data = study)
  options(before)
  expect_same_fit(fits)
})

test_that("names and labels stay as R has them", {
  d <- data.frame(
    y = study$y, `my age` = study$age, failures = study$dose, check.names = FALSE,
    answer = factor(study$site, labels = c("Yes", "yes", "", "\ub098")),
    day = as.Date("2020-01-01") + study$visits, gap = addNA(factor(study$w, 1:3))
  )
  expect_same_fit(both(y ~ ., data = d))
})

test_that("subset, offset and na.action work as in glm", {
  expect_same_fit(both(y ~ poly(age, 2) + site, data = study, subset = site != "b", offset = shift))
  expect_same_fit(both(y ~ age + site, data = study, subset = c(400:100, 100:150)))
  expect_same_fit(both(y ~ age + site, data = gappy))
  expect_same_fit(both(y ~ dose, data = gappy, subset = age > 40))
  expect_same_fit(both(y ~ . - age, data = gappy[c("y", "age", "dose")]))
  fits <- both(y ~ age + site, data = gappy, na.action = na.exclude)
  for (question in list(fitted, residuals, predict, hatvalues, cooks.distance, weights)) {
    expect_alike(fits, question)
  }
  expect_error(oddsmith(y ~ age, gappy, na.action = na.fail), "missing values")
  expect_refusal(oddsmith(y ~ age, gappy, na.action = na.pass), "'age' has missing")
  expect_output(print(summary(fits$ours)), "4 dropped")
})

test_that("a missing number in a large frame is noticed, also in a row of weight 0", {
  large <- study[rep(1:400, 50), c("y", "age", "dose", "site")]
  large$age[19999] <- NA
  expect_same_fit(both(y ~ age + dose + site, data = large))
  large$w <- replace(rep(1, 20000), 19999, 0)
  expect_length(fitted(oddsmith(y ~ age, large, weights = w)), 19999)
})

test_that("weights are glm's", {
  expect_same_fit(both(y ~ age + site, data = study, weights = w))
  expect_same_fit(both(hits / trials ~ age + site, data = study, weights = trials))
  expect_same_fit(both(cbind(hits, trials - hits) ~ age, data = study, weights = w))
  zeros <- suppressWarnings(both(y ~ age + site, data = study, weights = w - 1))
  suppressWarnings(expect_same_fit(zeros))
})

test_that("fractional weights give glm's estimates, and a likelihood without its rounding", {
  expect_warning(oddsmith(y ~ age, study, weights = w / 3), "sampling_weights")
  fits <- suppressWarnings(both(y ~ age + site, data = study, weights = w / 3))
  for (question in list(coef, vcov, deviance, df.residual, nobs)) expect_alike(fits, question)
  expected <- sum(study$w / 3 * dbinom(study$y, 1, fitted(fits$theirs), log = TRUE))
  expect_equal(as.numeric(logLik(fits$ours)), expected)
  shares <- suppressWarnings(both(hits / trials ~ age, data = study))
  for (question in list(coef, vcov, deviance)) expect_alike(shares, question)
})

test_that("the event is the second level unless it is named", {
  expected <- coef(oddsmith(y ~ age, study))
  expect_equal(coef(oddsmith(label ~ age, study)), expected)
  expect_equal(coef(oddsmith(label ~ age, study, event = "well")), -expected)
  expect_equal(coef(oddsmith(y ~ age, study, event = 0)), -expected)
  expect_output(print(oddsmith(label ~ age, study)), "Event: ill")
  expect_warning(fit <- oddsmith(site ~ age, study), "any but 'b'")
  expect_equal(coef(fit), coef(glm(site ~ age, binomial, study)))
  one_class <- oddsmith(site ~ age, study, event = "c")
  expect_equal(coef(one_class), coef(oddsmith(site == "c" ~ age, study)))
})

test_that("factor and reference recode variables, for new rows too", {
  fit <- oddsmith(y ~ w + sex, study, factor = "w", reference = c(w = 3, sex = "m"))
  expected <- converged_glm(y ~ relevel(factor(w), "3") + relevel(factor(sex), "m"), data = study)
  expect_equal(coef(fit), setNames(coef(expected), c("(Intercept)", "w1", "w2", "w4", "sexf")))
  expect_equal(predict(fit, study[1:5, ]), predict(expected, study[1:5, ]))
  expect_refusal(oddsmith(y ~ sex, study, reference = c(sex = "x")), "no level 'x'")
  expect_refusal(oddsmith(y ~ sex, study, factor = "w"), "no variable")
})

test_that("bad data are refused with the cause", {
  expect_refusal(oddsmith(visits ~ age, study), "must lie from 0 to 1")
  expect_refusal(oddsmith(y ~ age, study, subset = y == 1), "nothing to model")
  expect_refusal(oddsmith(label ~ age, study, subset = y == 1), "nothing to model")
  expect_refusal(oddsmith(y ~ site, study, subset = site == "a"), "only the level 'a'")
  expect_refusal(oddsmith(y ~ age, study, subset = age < 0), "No rows")
  expect_refusal(oddsmith(y ~ age, study, weights = w - 2), "negative")
  expect_refusal(oddsmith(y ~ y + age, study), "among the predictors")
  expect_refusal(oddsmith(~age, study), "outcome")
  first <- which(study$visits == 0 & seq_len(400) > 200)[1]
  expect_refusal(oddsmith(y ~ log(visits), study, subset = 201:400), paste("row", first))
})

test_that("numeric columns are not copied", {
  skip_if_not(capabilities("profmem"))
  d <- study[c("y", "age")]
  fit <- oddsmith(y ~ age, d)
  expect_identical(tracemem(fit$model$age), tracemem(d$age))
  expect_identical(tracemem(specify(fit)$table[[1L]]), tracemem(d$age))
  untracemem(d$age)
  before <- residuals(fit)
  d$age[] <- 0
  expect_identical(residuals(fit), before)
})
