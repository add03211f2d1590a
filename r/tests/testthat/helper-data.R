# Seeded data with a column of each kind. Expected values come from glm, driven to convergence.
study <- local({
  set.seed(7)
  n <- 400
  d <- data.frame(
    age = rnorm(n, 50, 10),
    dose = rexp(n) + 0.1,
    visits = rpois(n, 3),
    site = factor(sample(c("b", "a", "c", "d"), n, TRUE), c("b", "a", "c", "d")),
    grade = ordered(sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high")),
    sex = sample(c("m", "f"), n, TRUE),
    smoker = runif(n) < 0.4,
    w = sample(1:4, n, TRUE),
    trials = sample(1:12, n, TRUE),
    group = sample(40, n, TRUE),
    shift = rnorm(n, 0, 0.3)
  )
  p <- plogis(-2.2 + 0.04 * d$age + 0.5 * log(d$dose) + 0.6 * (d$site == "a") + 0.5 * d$smoker)
  d$y <- rbinom(n, 1, p)
  d$hits <- rbinom(n, d$trials, p)
  d$label <- factor(ifelse(d$y == 1, "ill", "well"), c("well", "ill"))
  d
})

gappy <- within(study, {
  age[c(3, 50)] <- NA
  site[7] <- NA
  y[9] <- NA
})

# glm's errors come from the step before its last, so it is started again at its own answer.
converged_glm <- function(formula, ...) {
  call <- match.call(glm, sys.call())
  call[[1L]] <- quote(glm)
  call$family <- quote(binomial)
  call$control <- quote(list(epsilon = 1e-12, maxit = 100))
  first <- eval.parent(call)
  again <- call
  again$start <- replace(coef(first), is.na(coef(first)), 0)
  fit <- eval.parent(again)
  fit$call <- call
  fit
}

# The same arguments to both functions.
both <- function(...) {
  call <- sys.call()
  call[[1L]] <- quote(oddsmith)
  ours <- eval.parent(call)
  call[[1L]] <- quote(converged_glm)
  list(ours = ours, theirs = eval.parent(call))
}

expect_alike <- function(fits, question, tolerance = 1e-7) {
  testthat::expect_equal(
    question(fits$ours), suppressMessages(question(fits$theirs)),
    tolerance = tolerance, ignore_attr = "heading", label = deparse1(substitute(question))
  )
}

expect_same_fit <- function(fits) {
  fields <- c(
    "coefficients", "fitted.values", "linear.predictors", "y", "prior.weights", "weights",
    "residuals", "deviance", "null.deviance", "df.null", "df.residual", "aic", "rank", "na.action"
  )
  expect_alike(fits, function(fit) unclass(fit)[fields])
  expect_alike(fits, vcov)
  expect_alike(fits, nobs)
  expect_alike(fits, model.matrix)
  expect_alike(fits, function(fit) summary(fit)$coefficients)
}

expect_refusal <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "oddsmith_input_error")
}

separated <- within(study, {
  rare <- seq_along(y) %in% which(y == 1)[1:7]
})
