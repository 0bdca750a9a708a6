"""The training loop, and choosing what to label."""
