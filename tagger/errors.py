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
        self.line, self.problem = line, problem
        super().__init__(Message("line {line}: {problem}", line=line, problem=problem))


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def quoted(value: object, limit: int = 40) -> str:
    """Show a piece of the user's input in a one-line message."""
    text = str(value)
    shown = printable(text[:limit])
    return f'"{shown}…"' if len(text) > limit else f'"{shown}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
