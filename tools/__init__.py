"""The laptop side: command line, client, simulator and training."""
