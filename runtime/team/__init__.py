"""Robots that play together: who belongs where, what they share, and who leads. See docs/teams.md."""
