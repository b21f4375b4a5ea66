"""Serving the dashboard, and what every request must pass."""
