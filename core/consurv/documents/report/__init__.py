"""The report: one HTML file that holds no patient rows."""
