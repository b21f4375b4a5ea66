"""Hazard ratios, tests between groups, added value and sample size."""
