"""Which rows are patients, and each one's time and status."""
