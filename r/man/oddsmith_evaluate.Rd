\name{oddsmith_evaluate}
\alias{oddsmith_evaluate}
\alias{oddsmith_cutoffs}
\title{Evaluate Predictions and Choose a Cut-off}
\description{How well a model classifies and is calibrated, on its own rows or on new ones.}
\usage{
oddsmith_evaluate(object, newdata = NULL, cutoff = NULL, cutoff_step = NULL,
                  level = 0.95, weights, sampling_weights, plot = NULL)
oddsmith_cutoffs(object, newdata = NULL, cutoff_step = NULL, weights,
                 sampling_weights)
}
\arguments{
  \item{object}{a fit from \code{\link{oddsmith}}, or a model from \code{\link{oddsmith_load}}.}
  \item{newdata}{a data frame with the outcome. For a fit, the default is the fitted rows.}
  \item{cutoff}{a number (0.5 by default), \code{"prevalence"}, \code{"mcc"}, \code{"f1"},
    \code{"youden"} or \code{"cost:FN:FP"}. The event is predicted at or above it.}
  \item{cutoff_step}{try multiples of this, in place of every distinct score.}
  \item{level}{the confidence level.}
  \item{weights, sampling_weights}{frequencies or sampling weights, looked up in \code{newdata}.}
  \item{plot}{an SVG file in which to draw the probabilities, the cut-offs and the ROC curve.}
}
\value{
  \code{oddsmith_evaluate} returns a data frame of one row: the confusion counts, caret's metrics,
  the AUC with DeLong's interval, the Brier score, the log loss and the calibration line. For a
  multinomial model, its attributes \code{classes} and \code{confusion} are data frames too.

  \code{oddsmith_cutoffs} returns the counts and metrics at each cut-off.
}
\examples{
fit <- oddsmith(case ~ spontaneous + induced, data = infert[c(TRUE, FALSE), ])
oddsmith_evaluate(fit, infert[c(FALSE, TRUE), ], cutoff = 0.4)
oddsmith_evaluate(fit, cutoff = "youden")$cutoff
oddsmith_cutoffs(fit, cutoff_step = 0.2)[c("cutoff", "sensitivity", "specificity")]
}
