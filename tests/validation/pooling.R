# Writes pooling.json: Rscript tests/validation/pooling.R
set.seed(16)
case <- function(centres, tau) {
  variances <- runif(centres, 0.002, 0.06)
  values <- rnorm(centres, 0.7, sqrt(variances + tau^2))
  fit <- metafor::rma(values, variances, method = "REML", test = "knha",
                      control = list(threshold = 1e-12, maxiter = 1000))
  found <- predict(fit)
  list(values = values, variances = variances, tau2 = fit$tau2,
       mean = c(found$pred, found$ci.lb, found$ci.ub), new_centre = c(found$pi.lb, found$pi.ub))
}
cases <- Map(case, c(2, 4, 5, 6, 8, 25), c(0.5, 0.3, 0, 0, 0.2, 0.4))
jsonlite::write_json(cases, "tests/validation/pooling.json", digits = 10, auto_unbox = TRUE)
