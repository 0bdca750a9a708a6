"""Refusals that are not about bad input, which is a plain TaggerError."""

from tagger.errors import TaggerError


class Conflict(TaggerError):
    """The request is well formed, but does not fit the project's present state."""


class Unavailable(TaggerError):
    """A worker or the broker is needed, and does not answer."""
