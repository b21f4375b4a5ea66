"""Files to keep or hand on: the report and a patient's printout."""
