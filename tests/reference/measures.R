# Writes measures.json, which the tests read without R. From the repository root:
#   Rscript tests/reference/measures.R
# All cohorts are simulated. Needs survival, riskRegression and jsonlite.
suppressPackageStartupMessages({
  library(survival)
  library(riskRegression)
  library(prodlim)
})

simulate <- function(n, follow_up, digits) {
  x <- rnorm(n)
  onset <- rweibull(n, 1.3, 8 * exp(-0.6 * x - 0.1 * x^2))
  lost <- runif(n, 0, follow_up)
  event <- as.integer(onset <= lost)
  data.frame(
    time = round(pmin(onset, lost), digits),
    event = event,
    other = as.integer(event == 0 & runif(n) < 0.3),
    risk = pmin(pmax(round(plogis(-0.6 + x + rnorm(n, 0, 0.4)), digits + 2), 0.01), 0.99),
    fold = sample(0:2, n, replace = TRUE)
  )
}

concordance_of <- function(formula, data, ...) {
  fit <- concordance(formula, data, reverse = TRUE, ...)
  list(value = unname(fit$concordance), error = sqrt(unname(fit$var)))
}

observed_risk <- function(d, horizon) {
  1 - summary(survfit(Surv(time, event) ~ 1, d), times = horizon)$surv
}

measure <- function(d, horizon) {
  km <- survfit(Surv(time, event) ~ 1, d, conf.type = "log-log")
  reverse <- survfit(Surv(time, 1 - event) ~ 1, d)
  aj <- summary(survfit(Surv(time, factor(event + 2 * other, 0:2)) ~ 1, d), times = 1:4)

  cut <- transform(d, event = event * (time <= horizon), x = log(-log(1 - risk)))
  slope <- coxph(Surv(time, event) ~ x, cut)
  knots <- quantile(cut$x, c(0.1, 0.5, 0.9))
  smooth <- coxph(Surv(time, event) ~ splines::ns(x, knots = knots[2], Boundary.knots = knots[-2]), cut)
  fitted <- function(x) {
    summary(survfit(smooth, data.frame(x = x), conf.type = "log-log"), times = horizon)
  }
  gap <- abs(1 - c(fitted(cut$x)$surv) - d$risk)
  band <- fitted(log(-log(1 - c(0.2, 0.4, 0.6))))

  # Score() refuses a time of 0, and no measure changes when all times move together.
  score <- Score(list(model = d$risk), Surv(time, event) ~ 1, transform(d, time = time + 1),
                 times = horizon + 1, cens.model = "km", summary = "ipa")
  brier <- score$Brier$score[model == "model"]
  benefit <- sapply(c(0.1, 0.3, 0.5), function(threshold) {
    risk <- observed_risk(d[d$risk > threshold, ], horizon)
    mean(d$risk > threshold) * (risk - (1 - risk) * threshold / (1 - threshold))
  })

  list(
    data = as.list(d),
    horizon = horizon,
    kaplan_meier = list(
      times = km$time, survival = km$surv, low = km$lower, high = km$upper, at_risk = km$n.risk,
      median = unname(summary(km)$table["median"]),
      median_follow_up = unname(summary(reverse)$table["median"])
    ),
    aalen_johansen = list(times = aj$time, risk = aj$pstate[, 2], error = aj$std.err[, 2]),
    c_index = concordance_of(Surv(time, event) ~ risk, d),
    c_index_in_folds = concordance_of(Surv(time, event) ~ risk + strata(fold), d),
    harrell_c = concordance_of(Surv(time, event) ~ risk, cut),
    uno_c = concordance_of(Surv(time, event) ~ risk, cut, timewt = "n/G2"),
    auc = list(value = score$AUC$score$AUC, error = score$AUC$score$se),
    brier = list(value = brier$Brier, error = brier$se),
    ipa = brier$IPA,
    observed_expected = observed_risk(d, horizon) / mean(d$risk),
    slope = c(coef(slope), confint(slope)),
    slope_in_folds = unname(coef(coxph(Surv(time, event) ~ x + strata(fold), cut))),
    ici = mean(gap), e50 = median(gap), e90 = unname(quantile(gap, 0.9)),
    smooth = list(predicted = c(0.2, 0.4, 0.6), observed = 1 - c(band$surv),
                  low = 1 - c(band$upper), high = 1 - c(band$lower)),
    net_benefit = list(thresholds = c(0.1, 0.3, 0.5), model = benefit)
  )
}

# A competing event as common as the event, whole-number times, and families of three.
measure_competing <- function(n, horizon) {
  family <- rep(seq_len(n / 3), each = 3)
  x <- rnorm(n / 3)[family] + rnorm(n, 0, 0.5)
  frailty <- rnorm(n / 3)[family]
  onsets <- cbind(runif(n, 0, 30), rexp(n, exp(-3.6 + 0.7 * x + frailty)), rexp(n, exp(-3.2 - 0.3 * x)))
  d <- data.frame(time = ceiling(apply(onsets, 1, min)), event = max.col(-onsets) - 1,
                  risk = round(plogis(-1 + 0.8 * x), 2), group = family, id = seq_len(n))
  observed <- function(d, ...) {
    summary(survfit(Surv(time, factor(event, 0:2)) ~ 1, d, ...), times = horizon)
  }
  score <- Score(list(model = d$risk), Hist(time, event) ~ 1, data.frame(d), times = horizon, cause = 1,
                 cens.model = "km", summary = "ipa")
  brier <- score$Brier$score[model == "model"]

  cut <- transform(d, event = factor(event * (time <= horizon), 0:2), x = log(-log(1 - risk)))
  weighted <- finegray(Surv(time, event) ~ ., cut, etype = "1")
  knots <- quantile(cut$x, c(0.1, 0.5, 0.9))
  outcome <- with(weighted, Surv(fgstart, fgstop, fgstatus))
  slope <- coxph(outcome ~ x, weighted, weights = fgwt, robust = FALSE)
  by_family <- coxph(outcome ~ x, weighted, weights = fgwt, cluster = group)
  smooth <- coxph(outcome ~ splines::ns(x, knots = knots[2], Boundary.knots = knots[-2]), weighted,
                  weights = fgwt, robust = FALSE)
  gap <- abs(1 - c(summary(survfit(smooth, data.frame(x = cut$x)), times = horizon)$surv) - d$risk)
  never <- transform(cut, time = ifelse(event == 2, 1e6, time), event = event == 1)
  curve <- survfit(Surv(time, factor(event, 0:2)) ~ 1, d, id = id, influence = TRUE)
  influence <- curve$influence.pstate[, 1 + sum(curve$time <= horizon), 2]

  list(
    data = as.list(d[c("time", "event", "risk", "group")]),
    horizon = horizon,
    observed = list(value = observed(d)$pstate[, 2], error = observed(d)$std.err[, 2]),
    harrell_c = concordance_of(Surv(time, event) ~ risk, never),
    auc = list(value = score$AUC$score$AUC, error = score$AUC$score$se),
    brier = list(value = brier$Brier, error = brier$se),
    ipa = brier$IPA,
    observed_expected = observed(d)$pstate[, 2] / mean(d$risk),
    slope = c(coef(slope), confint(slope)),
    ici = mean(gap), e50 = median(gap), e90 = unname(quantile(gap, 0.9)),
    net_benefit = list(thresholds = c(0.1, 0.3), model = sapply(c(0.1, 0.3), function(threshold) {
      risk <- observed(d[d$risk > threshold, ])$pstate[, 2]
      mean(d$risk > threshold) * (risk - (1 - risk) * threshold / (1 - threshold))
    })),
    errors_by_group = list(
      observed = sqrt(sum(rowsum(influence, family)^2)),
      harrell_c = sqrt(concordance(Surv(time, event) ~ risk, never, reverse = TRUE, cluster = group)$var[1]),
      slope = sqrt(vcov(by_family)[1])
    )
  )
}

set.seed(1)
cohorts <- list(
  plain = measure(simulate(250, 20, 4), 5),
  ties_and_zero_times = measure(simulate(300, 15, 0), 5.5),
  heavy_censoring = measure(simulate(400, 5, 4), 3)
)
competing <- measure_competing(600, 20.5)
versions <- sapply(c("base", "survival", "riskRegression"), function(p) format(packageVersion(p)))
jsonlite::write_json(list(versions = as.list(versions), cohorts = cohorts, competing = competing),
                     "tests/reference/measures.json", auto_unbox = TRUE, digits = 10, na = "null")
