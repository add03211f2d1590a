through_file <- function(fit) oddsmith_load(oddsmith_save(fit, tempfile(fileext = ".json")))

test_that("a model file predicts as its fit does", {
  degree <- 2
  fits <- list(
    oddsmith(label ~ age * site + log(dose) + sex + smoker, study, firth = TRUE),
    oddsmith(y ~ poly(age, degree) + splines::ns(dose, 3) + grade, study, subset = 400:101),
    oddsmith(y ~ factor(w) + scale(dose) + site, gappy, offset = shift, weights = trials),
    oddsmith(cbind(hits, trials - hits) ~ age + w, study, factor = "w", reference = c(w = 2)),
    oddsmith(y ~ ., study[c("y", "age", "site")], event = 0, contrasts = list(site = "contr.sum"))
  )
  for (fit in fits) {
    model <- through_file(fit)
    expect_equal(predict(model, gappy, se.fit = TRUE), predict(fit, gappy, se.fit = TRUE))
    expect_equal(oddsmith_evaluate(model, study)$auc, oddsmith_evaluate(fit, study)$auc)
  }
  classes <- oddsmith(site ~ age, study, family = "multinomial", reference = c(site = "c"))
  expect_equal(predict(through_file(classes), study, "response"), fitted(classes))
})

test_that("a formula that only R can evaluate is refused at export, and no file is written", {
  path <- tempfile()
  expect_refusal(oddsmith_save(oddsmith(y ~ cut(age, 3), study), path), "without R.*cut")
  expect_refusal(oddsmith_save(oddsmith(study$y ~ study$age), path), "without R")
  sqrt <- function(x) x^2
  expect_refusal(oddsmith_save(oddsmith(y ~ sqrt(age), study), path), "does not reproduce")
  trend <- oddsmith(y ~ grade, study, contrasts = list(grade = cbind(1:3)))
  expect_refusal(oddsmith_save(trend, path), "contrasts")
  expect_refusal(oddsmith_save(oddsmith(hits / trials ~ age, study, trials), path), "cbind")
  expect_false(file.exists(path))
  expect_refusal(oddsmith_load(path), "cannot be read")
})

test_that("model files pass between R and the command", {
  command <- Sys.getenv("ODDSMITH_COMMAND")
  skip_if(command == "", "ODDSMITH_COMMAND does not name the command")
  data <- tempfile(fileext = ".csv")
  path <- tempfile(fileext = ".json")
  write.csv(study, data, row.names = FALSE)
  fit <- oddsmith(y ~ poly(age, 2) + site + smoker, study)

  oddsmith_save(fit, path)
  printed <- system2(command, c("predict", data, "--model", path, "--format csv"), stdout = TRUE)
  expect_equal(read.csv(text = printed)$probability, unname(fitted(fit)))

  unlink(path)
  system2(command, c("fit", data, shQuote(deparse(formula(fit))), "--save", path), stdout = FALSE)
  expect_equal(predict(oddsmith_load(path), study, type = "response"), fitted(fit))
})
