\name{oddsmith_threads}
\alias{oddsmith_threads}
\title{Set the Number of Threads}
\description{
  The number of threads never changes a result. A process that is forked after threads were used,
  as by \code{parallel::mclapply}, uses one.
}
\usage{oddsmith_threads(threads = NULL)}
\arguments{\item{threads}{the number for later work, or 0 for one per core, which is the default.}}
\value{The number in use before the call.}
\examples{
before <- oddsmith_threads(1)
oddsmith_threads(before)
}
