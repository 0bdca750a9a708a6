"""Refusals that are not about bad input, which is a plain TaggerError."""

from collections.abc import Iterable

from pydantic import BaseModel

from tagger.errors import TaggerError, quoted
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


def refuse_unknown(given: Iterable[str], schema: type[BaseModel]) -> None:
    """A misspelt filter or option must not pass for none."""
    if unknown := set(given) - schema.model_fields.keys():
        raise TaggerError(
            "There is no field {name}. Choose from {choices}.",
            name=quoted(min(unknown)),
            choices=", ".join(schema.model_fields),
        )
