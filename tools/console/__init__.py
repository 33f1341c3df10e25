"""The coach's console: a page, and the server between it and the robots. See docs/console.md."""
