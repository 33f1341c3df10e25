"""Checking data from outside, and keeping it: files, the store, and the parts' saved state."""
