"""One patient's prognosis, and the risks of a file of patients."""
