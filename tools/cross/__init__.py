"""Cross-building: a relocatable 32-bit folder that runs touchline on a robot. See docs/bundle.md."""
