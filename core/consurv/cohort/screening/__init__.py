"""Which columns are predictors, and how each is typed."""
