"""`python -m consurv_dashboard` is the `consurv` command."""

from consurv_dashboard.cli import main

main(prog_name="consurv")
