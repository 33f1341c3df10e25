"""One module for each `touchline` command, imported only when that command runs."""
