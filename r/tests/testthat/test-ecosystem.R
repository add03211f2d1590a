fits <- both(y ~ age * site + dose + grade, data = study)
weighted <- both(y ~ age + site, data = gappy, weights = w, na.action = na.exclude)

test_that("lmtest works", {
  skip_if_not_installed("lmtest")
  expect_alike(fits, function(fit) lmtest::coeftest(fit))
  expect_identical(colnames(lmtest::coeftest(fits$ours))[3], "z value")
  expect_alike(fits, function(fit) lmtest::coefci(fit))
  expect_alike(fits, function(fit) lmtest::lrtest(fit, update(fit, . ~ age)))
  expect_alike(fits, function(fit) lmtest::waldtest(fit))
  expect_alike(fits, function(fit) lmtest::waldtest(fit, "grade"))
  expect_alike(both(y ~ 0 + age + dose, data = study), function(fit) lmtest::waldtest(fit))
  # lrtest() refits where only attached data are in sight.
  cars <- both(vs ~ mpg + am, data = datasets::mtcars)
  expect_alike(cars, function(fit) lmtest::waldtest(fit, vcov = vcov(fit)))
  expect_refusal(lmtest::lrtest(update(fits$ours, firth = TRUE)), "penalties")
})

test_that("car works", {
  skip_if_not_installed("car")
  for (type in c("II", "III")) {
    for (test in c("LR", "Wald")) {
      expect_alike(fits, function(fit) car::Anova(fit, type = type, test.statistic = test))
    }
  }
  expect_alike(both(y ~ grade + grade:site, data = study), car::Anova)
  expect_alike(fits, function(fit) car::linearHypothesis(fit, c("sitea = sitec", "dose = 0.3")))
  expect_alike(weighted, car::vif)
})

test_that("sandwich works", {
  skip_if_not_installed("sandwich")
  for (pair in list(fits, weighted)) {
    expect_alike(pair, sandwich::vcovHC)
    expect_alike(pair, function(fit) sandwich::vcovHC(fit, "HC1"))
    expect_alike(pair, function(fit) sandwich::vcovCL(fit, study$group))
  }
  expect_alike(fits, function(fit) sandwich::vcovCL(fit, ~group))
})

test_that("broom works", {
  skip_if_not_installed("broom")
  expect_alike(fits, broom::tidy)
  expect_alike(both(y ~ age + I(2 * age), data = study), broom::tidy)
  expect_alike(fits, function(fit) broom::tidy(fit, conf.int = TRUE, exponentiate = TRUE), 1e-3)
  expect_alike(fits, broom::glance)
  columns <- function(table) as.list(table)[setdiff(sort(names(table)), ".sigma")]
  expect_alike(fits, function(fit) columns(broom::augment(fit)))
  expect_equal(broom::augment(weighted$ours, gappy)$.resid, unname(residuals(weighted$theirs)))
  expect_alike(fits, function(fit) {
    columns(broom::augment(fit, newdata = study[5:9, ], type.predict = "response", se_fit = TRUE))
  })
})

test_that("emmeans works", {
  skip_if_not_installed("emmeans")
  means <- function(fit) {
    grid <- suppressMessages(emmeans::emmeans(fit, "site", type = "response"))
    lapply(list(grid, pairs(grid)), function(result) as.list(summary(result))[-1])
  }
  expect_alike(fits, means)
  expect_alike(weighted, means)
  expect_alike(both(y ~ site + log(dose), data = study, offset = shift), means)
  empty_cell <- study[study$site != "d" | study$sex == "m", ]
  expect_alike(both(y ~ site * sex, data = empty_cell), means)
})
