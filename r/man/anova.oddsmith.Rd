\name{anova.oddsmith}
\alias{anova.oddsmith}
\alias{drop1.oddsmith}
\alias{add1.oddsmith}
\alias{oddsmith_test}
\title{Test Terms and Compare Models}
\description{
  \code{anova}, \code{drop1} and \code{add1} give \code{glm}'s tables, and \code{\link{step}} works
  through them. \code{oddsmith_test} gives the likelihood-ratio, score and Wald tests together.
}
\usage{
\method{anova}{oddsmith}(object, ..., test = NULL)
\method{drop1}{oddsmith}(object, scope, test = "none", k = 2, ...)
\method{add1}{oddsmith}(object, scope, test = "none", k = 2, ...)
oddsmith_test(fit, drop = NULL, against = NULL, hypothesis = NULL, level = 0.95)
}
\arguments{
  \item{object, fit}{a fit from \code{\link{oddsmith}}.}
  \item{...}{for \code{anova}, further fits to the same rows; otherwise unused.}
  \item{test}{\code{"LRT"}, \code{"Rao"}, \code{"Wald"} or \code{"none"}. \code{"Chisq"}, the
    default of \code{anova}, is the likelihood ratio, or Wald's test under sandwich errors.}
  \item{scope}{the terms to drop or add, as labels or a formula.}
  \item{k}{the penalty for each coefficient in the AIC.}
  \item{drop}{terms to test together.}
  \item{against}{a smaller model: a fit, or a formula as for \code{\link{update}}.}
  \item{hypothesis}{equations in the coefficients, such as \code{"rank2 = rank3"}.}
  \item{level}{the confidence level for the estimate of each equation's left side.}
}
\details{
  Without \code{drop}, \code{against} or \code{hypothesis}, \code{oddsmith_test} takes each term in
  turn, leaving out of both models the interactions that contain it (type II).

  Under sandwich errors only Wald tests hold. A Firth fit's likelihood ratios keep the larger
  model's penalty. Neither kind of fit has an AIC that compares models, so \code{step} refuses both.
}
\value{
  A data frame. With \code{hypothesis}, its attribute \code{estimates} has a row for each equation.
}
\examples{
fit <- oddsmith(case ~ age + spontaneous + induced, data = infert)
anova(fit)
drop1(fit, test = "LRT")
step(fit, trace = 0)
oddsmith_test(fit, hypothesis = "spontaneous = induced")
}
