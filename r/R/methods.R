print.oddsmith <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat("\nCall:  ", paste(deparse(x$call), collapse = "\n"), "\n\n", sep = "")
  role <- if (x$settings$multinomial) c(Baseline = 1L) else c(Event = 2L)
  cat(names(role), ": ", encodeString(x$classes[role]), "\n\nCoefficients:\n", sep = "")
  print(format(x$coefficients, digits = digits), print.gap = 2L, quote = FALSE)
  figure <- function(value) format(value, digits = digits, nsmall = 1L)
  cat(
    "\nNull deviance:     ", figure(x$null.deviance), " on ", x$df.null, " df",
    "\nResidual deviance: ", figure(x$deviance), " on ", x$df.residual, " df",
    "\nAIC:               ", figure(x$aic), "\n", sep = ""
  )
  if (!is.null(x$na.action)) cat("(", naprint(x$na.action), ")\n", sep = "")
  print_notes(x$notes)
  invisible(x)
}

vcov.oddsmith <- function(object, complete = TRUE, ...) {
  .vcov.aliased(object$aliased, object$covariance, complete)
}

# The inverse of the information, also where the fit's own covariance is a sandwich.
inverse_information <- function(object) {
  if (!object$robust) return(object$covariance)
  values <- answer(.Call(C_inverse_information, pointer_of(object)))
  matrix(values, object$rank, dimnames = dimnames(object$covariance))
}

logLik.oddsmith <- function(object, ...) {
  structure(object$rank - object$aic / 2, nobs = nobs(object), df = object$rank, class = "logLik")
}

nobs.oddsmith <- function(object, ...) object$observations

family.oddsmith <- function(object, ...) object$family

formula.oddsmith <- function(x, ...) formula(x$terms)

model.frame.oddsmith <- function(formula, data = NULL, ...) {
  if (is.null(data)) return(formula$model)
  model.frame(formula$terms, data, ...)
}

model.matrix.oddsmith <- function(object, data = NULL, ...) {
  frame <- if (is.null(data)) object$model else new_frame(object, data)
  for (name in names(object$xlevels)) frame[[name]] <- known_levels(object, frame, name)
  model.matrix(attr(frame, "terms"), frame, object$contrasts)
}

weights.oddsmith <- function(object, type = c("prior", "working"), ...) {
  values <- if (match.arg(type) == "prior") object$prior.weights else object$weights
  naresid(object$na.action, values)
}

summarise <- function(object, ci, level, per = NULL) {
  per <- check_named(per, "per", "c(age = 10)")
  if (length(per) && !is.numeric(per)) refuse("`per` must hold numbers, as in c(age = 10).")
  options <- list(
    ci = check_choice(ci %||% object$settings$ci, "ci", c("wald", "profile")),
    level = check_level(level %||% object$settings$level),
    per = if (length(per)) setNames(as.double(per), names(per))
  )
  answer(.Call(C_summarise, pointer_of(object), options))
}

by_coefficient <- function(object, table, columns) {
  values <- unlist(table[columns], use.names = FALSE)
  labels <- list(rownames(object$covariance), names(columns))
  matrix(values, ncol = length(columns), dimnames = labels)
}

summary.oddsmith <- function(object, ci = NULL, level = NULL, per = NULL, dispersion = NULL, ...) {
  if (!is.null(dispersion) && !identical(dispersion, 1)) {
    refuse("The dispersion is always 1. For overdispersed data, fit with `vcov` or `cluster`.")
  }
  result <- summarise(object, ci, level, per)
  columns <- c(
    Estimate = "estimate", "Std. Error" = "std_error", "z value" = "statistic",
    "Pr(>|z|)" = "p_value"
  )
  shared <- c(
    "call", "terms", "family", "deviance", "aic", "contrasts", "df.residual", "null.deviance",
    "df.null", "na.action", "aliased"
  )
  fields <- list(
    coefficients = by_coefficient(object, result$document$tables$coefficients, columns),
    deviance.resid = if (!object$settings$multinomial) residuals(object),
    dispersion = 1,
    df = c(object$rank, object$df.residual, length(object$aliased)),
    cov.unscaled = inverse_information(object),
    cov.scaled = object$covariance,
    notes = in_r_words(result$document$notes),
    page = in_r_words(result$page)
  )
  shared <- unclass(object)[names(object) %in% shared]
  structure(c(shared, fields), class = "summary.oddsmith")
}

print.summary.oddsmith <- function(x, ...) {
  cat(x$page)
  invisible(x)
}

vcov.summary.oddsmith <- function(object, complete = TRUE, ...) {
  .vcov.aliased(object$aliased, object$cov.scaled, complete)
}

# A row for each coefficient, with NA for those that are aliased.
with_aliased <- function(object, values) {
  all <- matrix(NA_real_, length(object$aliased), ncol(values),
                dimnames = list(names(object$aliased), colnames(values)))
  all[!object$aliased, ] <- values
  all
}

confint.oddsmith <- function(object, parm, level = 0.95, ci = NULL, ...) {
  if (missing(parm)) parm <- seq_along(object$aliased)
  unknown <- if (is.character(parm)) setdiff(parm, names(object$aliased))
  if (length(unknown)) refuse("The model has no coefficient ", quoted(unknown), ".")
  result <- summarise(object, ci %||% if (object$robust) "wald" else "profile", level)
  percents <- format(50 + c(-50, 50) * level, trim = TRUE, scientific = FALSE, digits = 3L)
  columns <- setNames(c("conf_low", "conf_high"), paste(percents, "%"))
  with_aliased(object, by_coefficient(object, result$document$tables$coefficients, columns))[parm, ]
}
