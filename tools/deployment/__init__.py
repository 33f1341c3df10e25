"""Getting keys, bundles and settings onto robots. See docs/deployment.md."""
