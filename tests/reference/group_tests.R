# Writes group_tests.json, which the tests read without R. From the repository root:
#   Rscript tests/reference/group_tests.R
# The cohort is simulated: three arms, tied times, heavy censoring, and families who share a
# frailty. Needs survival, cmprsk and jsonlite.
library(survival)
set.seed(1)
n <- 240
horizon <- 6
family <- sample(0:99, n, replace = TRUE)
arm <- ifelse(runif(n) < 0.8, family %% 3, sample(0:2, n, replace = TRUE))
onset <- cbind(runif(n, 0, 16), rexp(n, 0.08 * exp(0.4 * arm + rnorm(100)[family + 1])), rexp(n, 0.05 * (1 + arm)))
d <- data.frame(time = round(2 * apply(onset, 1, min)) / 2, status = max.col(-onset) - 1, arm, family)

means <- function(formula) {
  # Each patient's influence on the time spent in the second state, the event.
  fits <- lapply(0:2, function(k) {
    own <- d[d$arm == k, ]
    fit <- do.call(survfit, list(formula, own))
    influence <- numeric(n)
    influence[d$arm == k] <- residuals(fit, times = horizon, type = "rmst")[, 2]
    list(value = summary(fit, rmean = horizon)$table[2, "rmean"], influence = influence)
  })
  gap <- fits[[3]]$influence - fits[[1]]$influence
  list(
    value = sapply(fits, `[[`, "value"), error = sapply(fits, function(fit) sqrt(sum(fit$influence^2))),
    robust_error = sqrt(sum(rowsum(gap, d$family)^2))
  )
}

curves <- summary(survfit(Surv(time, status == 1) ~ arm, d, conf.type = "log-log"), rmean = horizon)$table
robust <- coxph(Surv(time, status == 1) ~ factor(arm), d, cluster = family, ties = "breslow")
jsonlite::write_json(list(
  data = as.list(d), horizon = horizon,
  log_rank = survdiff(Surv(time, status == 1) ~ arm, d)$chisq,
  robust_log_rank = c(robust$rscore),
  gray = cmprsk::cuminc(d$time, d$status, d$arm)$Tests[1, c("stat", "pv")],
  medians = unname(curves[, c("median", "0.95LCL", "0.95UCL")]),
  restricted_mean = list(value = unname(curves[, "rmean"]), error = unname(curves[, "se(rmean)"])),
  time_lost = means(Surv(time, factor(status)) ~ 1)
), "tests/reference/group_tests.json", digits = 10, auto_unbox = TRUE, na = "null")
