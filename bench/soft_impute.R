# R's side of soft_impute.py, with the arguments and files of soft_impute.cpp.
suppressMessages(library(softImpute))
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
numbers <- as.numeric(arguments[2:6])
cells_of <- function(name) {
  matrix(readBin(path(name), "integer", file.size(path(name)) / 4) + 1L, ncol = 2, byrow = TRUE)
}
cells <- cells_of("cells")
hidden <- cells_of("hidden")
values <- readBin(path("values"), "double", nrow(cells))
if (nrow(hidden) == 0) {
  x <- as(sparseMatrix(cells[, 1], cells[, 2], x = values, dims = numbers[1:2]), "Incomplete")
} else {
  x <- matrix(0, numbers[1], numbers[2])
  x[cells] <- values
  x[hidden] <- NA
}
set.seed(1)
time <- system.time(
  fit <- softImpute(x, rank.max = numbers[4], lambda = numbers[3], thresh = numbers[5], maxit = 5000,
                    type = arguments[8])
)
writeBin(c(fit$d, t(fit$u), t(fit$v)), path("factors"))
cat(time[["elapsed"]], "\n")
