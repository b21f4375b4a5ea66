"""A second file on a model's terms: its columns, its time unit, and who is in the study."""
