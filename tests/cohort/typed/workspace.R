# Writes workspace.rda: a cohort beside objects that are no table, with columns that are no vector.
library(survival)
cohort <- data.frame(age = c(50, 61, 72, 55, 66, 59), seen = as.POSIXct("2020-03-01", tz = "Europe/Berlin") + 86400 * 0:5)
attr(cohort$seen, "tzone") <- NULL
cohort$outcome <- Surv(c(5, 8, 12, 20, 33, 41), c(1, 0, 1, 1, 0, 1))
cohort$visits <- I(as.list(1:6))
fit <- glm(outcome[, 2] ~ age, binomial, cohort)
bytes <- as.raw(1:5)
base <- paste
save(bytes, fit, base, cohort, file = "workspace.rda", compress = "xz")
