"""The web app: one Django app, a subpackage a subject."""
