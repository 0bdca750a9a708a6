"""Errors whose message is written for the user, and shown without a traceback."""

from tagger.messages import Message


class TaggerError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""

    def __init__(self, message: str | Message, /, **values: object) -> None:
        self.message = Message(message, **values) if isinstance(message, str) else message
        super().__init__(str(self.message))

    def __str__(self) -> str:
        return str(self.message)


class LineError(TaggerError):
    """A fault on one line of a file. Whoever knows the file's name puts it in front."""

    def __init__(self, line: int, problem: Message) -> None:
        super().__init__(Message("line {line}: {problem}", line=line, problem=problem))


def quoted(value: object, limit: int = 40) -> str:
    """Show a piece of the user's input in a one-line message."""
    text = str(value)
    shown = "".join(char if char.isprintable() else " " for char in text[:limit])
    return f'"{shown}…"' if len(text) > limit else f'"{shown}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
