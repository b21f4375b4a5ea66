"""The offline calculator: a published model as one HTML file."""
