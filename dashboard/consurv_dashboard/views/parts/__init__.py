"""Sections that pages are assembled from."""
