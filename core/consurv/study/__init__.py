"""A cohort and what one cross-validated run makes of it."""
