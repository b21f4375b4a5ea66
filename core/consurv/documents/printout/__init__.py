"""The one-page summary of a patient."""
