"""Measures, intervals and subgroup curves: pure functions of arrays."""
