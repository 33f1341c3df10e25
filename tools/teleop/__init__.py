"""The terminal client. It reads keys from the terminal, so it also works over SSH."""
