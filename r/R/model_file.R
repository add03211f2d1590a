# Model files, which the command and the Python package read and write too.

as_model <- function(loaded) {
  structure(class = "oddsmith_model", list(
    formula = loaded$formula,
    classes = loaded$classes,
    observations = loaded$n,
    settings = list(multinomial = loaded$multinomial),
    json = loaded$json,
    core = hold(loaded$pointer)
  ))
}

oddsmith_load <- function(file) {
  as_model(answer(.Call(C_read_model, check_path(file, "file"), NULL)))
}

oddsmith_save <- function(object, file) {
  check_fit(object, or_model = TRUE)
  path <- check_path(file, "file")
  if (inherits(object, "oddsmith")) {
    json <- tryCatch(export_fit(object), oddsmith_input_error = function(error) {
      refuse(
        "A model file must work without R, and this model cannot; saveRDS() keeps any fit. ",
        conditionMessage(error)
      )
    })
    object <- as_model(answer(.Call(C_read_model, NULL, json)))
  }
  answer(.Call(C_write_model, pointer_of(object), path))
  invisible(file)
}

# Model files code every factor against its first level. The predictions must stay as they were.
with_treatment_contrasts <- function(object) {
  if (all(vapply(object$contrasts, identical, NA, "contr.treatment"))) return(object)
  settings <- object$settings
  settings$contrasts <- lapply(object$contrasts, function(coding) "contr.treatment")
  recoded <- refit(object, settings = settings)
  same <- all.equal(row_values(recoded, "probability")[[1L]], object$fitted.values)
  if (recoded$rank != object$rank || !isTRUE(same)) {
    refuse("Its contrasts give another model than treatment contrasts do.")
  }
  recoded
}

without_namespaces <- function(expression) {
  if (!is.call(expression)) return(expression)
  if (identical(expression[[1L]], quote(`::`))) return(expression[[3L]])
  as.call(lapply(expression, without_namespaces))
}

# The core evaluates the formula itself on the raw columns, and checks that it gets the same model.
export_fit <- function(object) {
  if (object$coding$kind == "shares") refuse("Give proportions as cbind(successes, failures).")
  if (length(object$coding$levels) > length(object$classes)) {
    refuse("Its outcome merges classes. Write it as a comparison, such as I(y == \"a\").")
  }
  object <- with_treatment_contrasts(object)
  formula <- without_namespaces(formula(object))
  if (!is.null(object$call[["offset"]])) {
    formula[[3L]] <- call("+", formula[[3L]], call("offset", as_column(object$call[["offset"]])))
  }
  scope <- as_scope(object$data)
  values <- sapply(all.vars(formula), simplify = FALSE, function(name) {
    tryCatch(
      eval(as.name(name), scope, environment(object$terms)),
      error = function(error) refuse(quoted(name), " is not a column of the data.")
    )
  })
  outcome <- all.vars(formula[[2L]])
  count <- max(vapply(values[outcome], NROW, 0))
  is_column <- vapply(values, NROW, 0) == count | !vapply(values, is.atomic, NA)
  formula <- do.call(substitute, list(formula, values[!is_column]))

  # R learns knots and centres from all rows, so the others follow the fitted ones, as incomplete.
  table <- raw_table(values[is_column])
  fitted <- object$rows %||% seq_len(count)
  if (!is.null(object$rows)) table[] <- lapply(table, `[`, c(fitted, seq_len(count)[-fitted]))
  for (i in which(attr(table, "fields") %in% outcome)) table[[i]][-seq_along(fitted)] <- NA

  settings <- object$settings
  labelled <- object$coding$kind == "classes" && !settings$multinomial
  options <- list(
    multinomial = settings$multinomial,
    event = if (labelled) object$classes[2L],
    factor = settings$factor,
    reference = vapply(settings$reference, as.character, "")
  )
  answer(.Call(C_export_fit, pointer_of(object), deparse1(formula), table, options))
}

model_table <- function(model, newdata, outcome = FALSE) {
  newdata <- as.data.frame(newdata, optional = TRUE)
  needed <- answer(.Call(C_needed_columns, pointer_of(model), names(newdata), outcome))
  counted_table(raw_table(unclass(newdata)[needed]), nrow(newdata))
}

predict.oddsmith_model <- function(object, newdata, type = "link", se.fit = FALSE, ...) {
  names <- prediction_names(check_choice(type, "type", c("link", "response")), se.fit)
  newdata <- as.data.frame(newdata, optional = TRUE)
  as_prediction(row_values(object, names, model_table(object, newdata), row.names(newdata)))
}

print.oddsmith_model <- function(x, ...) {
  writeLines(encodeString(c(
    paste("oddsmith model:", x$formula),
    paste("Classes, the baseline first:", quoted(x$classes)),
    paste("Fitted to", format(x$observations, big.mark = ","), "observations")
  )))
  invisible(x)
}
