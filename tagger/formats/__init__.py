"""A module a format, reader and writer side by side; `files` chooses among them."""
