"""One module a subcommand of `facevoice`."""
