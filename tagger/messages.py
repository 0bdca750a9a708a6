"""Words for people. A message is put into its reader's language only when it is shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from gettext import gettext, ngettext


@dataclass
class _Catalogue:
    gettext: Callable[[str], str]
    ngettext: Callable[[str, str, int], str]


catalogue = _Catalogue(gettext, ngettext)
"""A program that has translations puts its own look-ups here."""


class Message:
    """A template for `str.format`, and its values. With no values, braces are plain text."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self._values = template, values

    def __str__(self) -> str:
        wording = self._wording()
        return wording.format(**self._values) if self._values else wording

    def _wording(self) -> str:
        return catalogue.gettext(self.template)


class Plural(Message):
    def __init__(self, one: str, many: str, count: int, /, **values: object) -> None:
        super().__init__(one, count=f"{count:,}", **values)
        self._many, self._count = many, count

    def _wording(self) -> str:
        return catalogue.ngettext(self.template, self._many, self._count)


class Paragraph(Message):
    """Whole sentences, one after another. Those that are None are left out."""

    def __init__(self, sentences: Iterable[Message | None] = ()) -> None:
        self._sentences = [sentence for sentence in sentences if sentence]

    def __str__(self) -> str:
        return " ".join(map(str, self._sentences))
