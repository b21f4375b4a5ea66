"""Alignment of the folds, the map and neighbours."""
