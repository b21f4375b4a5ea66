# Writes hazard_ratios.json: Rscript tests/reference/hazard_ratios.R
library(survival)

d <- read.csv("assets/gbsg.csv")
d$months <- ceiling(d$follow_up_days / 30)  # many ties
d$family <- (seq_len(nrow(d)) - 1) %/% 3
d$nodes <- d$positive_nodes
d$pgr <- d$progesterone_receptor
d$nodes[seq(1, nrow(d), 9)] <- NA
d$size <- relevel(factor(d$tumour_size), "20 mm or less")
d$cause <- ifelse(d$recurrence_or_death == 1 & seq_len(nrow(d)) %% 4 == 0, 2, d$recurrence_or_death)

ratios <- function(fit) {
  found <- summary(fit)
  list(ratio = unname(found$conf.int[, 1]), low = unname(found$conf.int[, 3]),
       high = unname(found$conf.int[, 4]), p = unname(found$coefficients[, "Pr(>|z|)"]), n = fit$n)
}
model <- Surv(months, recurrence_or_death) ~ I(age / 10) + size + nodes + pgr
adjusted <- coxph(model, d)
drift <- cox.zph(adjusted)$table
reference <- list(
  size_alone = ratios(coxph(Surv(months, recurrence_or_death) ~ size, d)),
  adjusted = ratios(adjusted),
  robust = ratios(coxph(model, d, cluster = family)),
  cause_specific = ratios(coxph(update(model, Surv(months, cause == 1) ~ .), d)),
  drift = list(chi_squared = unname(drift[, "chisq"]), p = unname(drift[, "p"]))
)
jsonlite::write_json(reference, "tests/reference/hazard_ratios.json", digits = 10)
