"""One module a subcommand, each with a click `command`; the others are shared parts."""
