"""Quicker ways to the database, for bulk work and for what every save does."""
