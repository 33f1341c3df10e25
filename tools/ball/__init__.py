"""Trains the classifier of patterned balls, and adapts it to a coach's clicks. See docs/ball.md."""
