"""A module a format, reader and writer side by side. `catalogue` lists them."""
