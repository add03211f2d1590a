library(testthat)
library(oddsmith)

test_check("oddsmith")
