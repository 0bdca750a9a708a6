"""A project's dictionaries and rules."""
