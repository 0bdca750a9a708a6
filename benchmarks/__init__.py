"""Every figure in the docs. Run one with `python -m benchmarks.NAME`."""
