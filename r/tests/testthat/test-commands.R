fit <- oddsmith(label ~ poly(age, 2) + log(dose) + site + grade, study)

auc_of <- function(y, p) mean(1 + sign(outer(p[y == 1], p[y == 0], "-"))) / 2

test_that("evaluation counts what the probabilities say", {
  p <- fitted(fit)
  result <- oddsmith_evaluate(fit, cutoff = 0.4)
  expect_s3_class(result, "data.frame")
  expect_equal(result$tp, sum(p >= 0.4 & study$y == 1))
  expect_equal(result$auc, auc_of(study$y, p))
  expect_equal(result$brier, mean((study$y - p)^2))
  expect_output(print(result), "in-sample")

  rows <- study[1:150, ]
  held_out <- oddsmith_evaluate(fit, rows, weights = w)
  expect_false(held_out$in_sample)
  expect_equal(held_out$auc, auc_of(rep(rows$y, rows$w), rep(p[1:150], rows$w)))
  expect_refusal(oddsmith_evaluate(fit, cutoff = "best"), "^`cutoff` must")
  expect_refusal(oddsmith_evaluate(fit, transform(rows, label = "dead")), "no class 'dead'")
})

test_that("evaluation weighs rows as the fit does", {
  weighted <- oddsmith(y ~ age, study, weights = w)
  errors <- study$y - fitted(weighted)
  expect_equal(oddsmith_evaluate(weighted)$brier, weighted.mean(errors^2, study$w))
  shares <- oddsmith(hits / trials ~ age, study, weights = trials)
  expect_equal(with(oddsmith_evaluate(shares), tp + fn), sum(study$hits))
  as_new <- oddsmith_evaluate(shares, study, weights = trials)
  expect_equal(as_new$auc, oddsmith_evaluate(shares)$auc)
})

test_that("the best cut-off is the best in the table of cut-offs", {
  cutoffs <- oddsmith_cutoffs(fit, cutoff_step = 0.05)
  expect_equal(cutoffs$fp, sapply(cutoffs$cutoff, function(c) sum(fitted(fit) >= c & study$y == 0)))
  plot <- tempfile(fileext = ".svg")
  best <- oddsmith_evaluate(fit, cutoff = "mcc", cutoff_step = 0.05, plot = plot)
  expect_equal(best$cutoff, cutoffs$cutoff[which.max(cutoffs$mcc)])
  expect_match(readLines(plot, 2L), "<svg", all = FALSE)
})

test_that("tests of terms, hypotheses and smaller models agree with glm", {
  larger <- converged_glm(formula(fit), data = study)
  change <- function(formula) deviance(converged_glm(formula, data = study)) - deviance(larger)
  without <- change(label ~ poly(age, 2) + log(dose))
  expect_equal(oddsmith_test(fit)$lr_statistic, drop1(larger, test = "LRT")$LRT[-1])
  expect_equal(oddsmith_test(fit, drop = c("site", "grade"))$lr_statistic, without)
  expect_equal(oddsmith_test(fit, against = . ~ age)$lr_statistic, change(label ~ age))
  equal <- oddsmith_test(fit, hypothesis = "sitea = sitec")
  expect_equal(attr(equal, "estimates")$estimate, sum(coef(larger)[c("sitea", "sitec")] * c(1, -1)))
  expect_refusal(oddsmith_test(fit, against = . ~ sex), "not nested")
  expect_refusal(oddsmith_test(fit, drop = "sight"), "site")

  incomplete <- oddsmith(y ~ age + dose, gappy)
  expect_equal(
    oddsmith_test(incomplete, against = ~dose)$lr_statistic,
    drop1(glm(y ~ age + dose, binomial, gappy), "age", test = "LRT")$LRT[2]
  )
})

test_that("rows that cannot be scored are marked, and the others scored", {
  rows <- transform(study[1:3, ], site = c("a", "z", "c"), dose = c(1, 1, NA))
  found <- oddsmith_predict(fit, rows)
  expect_identical(found$status, c("ok", "unseen_level", "missing"))
  link <- predict(fit, rows[1, ], se.fit = TRUE)
  expect_equal(found$conf_low, c(plogis(link$fit[[1]] - qnorm(0.975) * link$se.fit[[1]]), NA, NA))
  expect_identical(levels(found$predicted), c("well", "ill"))
})

test_that("columns are described", {
  found <- oddsmith_describe(transform(gappy, day = as.Date("2020-01-01") + w), factor = "w")
  row <- found[found$name == "age", ]
  expect_equal(c(row$missing, row$q1), c(2, quantile(gappy$age, 0.25, na.rm = TRUE)[[1]]))
  expect_identical(found$type[found$name == "day"], "date")
  counts <- attr(found, "level_counts")
  expect_equal(counts$count[counts$column == "site"], as.vector(table(gappy$site)))
})
