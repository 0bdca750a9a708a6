"""Refusals that are not about bad input, which is a plain TaggerError."""

from tagger.errors import TaggerError
from tagger.messages import Message


class Conflict(TaggerError):
    """The request is well formed, but does not fit the project's present state."""


class Unavailable(TaggerError):
    """A worker or the broker is needed, and does not answer."""


class Gone(TaggerError):
    """The sentence has been split or joined."""

    def __init__(self) -> None:
        super().__init__(
            Message("This sentence has been split or joined, so its text will come again.")
        )
