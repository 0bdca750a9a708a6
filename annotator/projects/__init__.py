"""Projects: their members, labels, settings and dashboard."""
