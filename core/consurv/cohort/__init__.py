"""From a file to a cohort: outcome, predictors and what was left out."""
