\name{oddsmith_describe}
\alias{oddsmith_describe}
\title{Describe a Data Frame}
\description{Each column's type and missing values, and its quartiles or levels.}
\usage{oddsmith_describe(data, factor = NULL)}
\arguments{
  \item{data}{a data frame.}
  \item{factor}{the names of numeric columns to treat as categories.}
}
\value{
  A data frame with a row for each column. Its attribute \code{level_counts} has a row for each
  level.
}
\examples{
columns <- oddsmith_describe(infert, factor = "induced")
columns
attr(columns, "level_counts")
}
