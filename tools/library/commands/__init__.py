"""The commands under `touchline library`, by subject."""
