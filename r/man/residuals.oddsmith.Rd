\name{residuals.oddsmith}
\alias{residuals.oddsmith}
\alias{hatvalues.oddsmith}
\alias{cooks.distance.oddsmith}
\alias{rstandard.oddsmith}
\alias{rstudent.oddsmith}
\title{Residuals and Influence}
\description{Figures for each row of a binary fit, defined as for \code{glm}.}
\usage{
\method{residuals}{oddsmith}(object, type = "deviance", ...)
\method{hatvalues}{oddsmith}(model, ...)
\method{cooks.distance}{oddsmith}(model, ...)
\method{rstandard}{oddsmith}(model, type = "deviance", ...)
\method{rstudent}{oddsmith}(model, ...)
}
\arguments{
  \item{object, model}{a fit from \code{\link{oddsmith}}.}
  \item{type}{\code{"deviance"} or \code{"pearson"}; for \code{residuals} also \code{"working"} or
    \code{"response"}.}
  \item{...}{unused.}
}
\value{A named vector as long as \code{fitted(object)}, so rows of weight 0 are included.}
\examples{
fit <- oddsmith(case ~ age + spontaneous, data = infert)
summary(residuals(fit, "pearson"))
head(sort(cooks.distance(fit), decreasing = TRUE))
}
