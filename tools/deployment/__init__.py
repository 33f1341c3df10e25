"""Getting keys, robot bundles and settings onto robots. See docs/deployment.md."""
