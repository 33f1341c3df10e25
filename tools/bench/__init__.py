"""What `touchline bench` times: each feature through each interface, on a small and a large input."""
