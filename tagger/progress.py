"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of it that is done. Raise in it to cancel."""


def unreported(stage: str, share: float) -> None:
    """The progress of work that nobody watches."""


def stage(name: str) -> str:
    """Marks a stage's name for translation. One that is written in the call needs no mark."""
    return name
