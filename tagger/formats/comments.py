"""The `# key = value` lines before a sentence, in CoNLL-U and its relatives."""

import re
from collections.abc import Iterable
from typing import Any

from tagger.formats.conll_layout import NAMED_COMMENT
from tagger.formats.writing import Entry

_BREAK = re.compile(r"[^\S ]")


def read_comments(lines: Iterable[str]) -> tuple[str | None, str | None, dict[str, Any]]:
    """The name of the document that begins here, if one does; the text; and the other fields."""
    fields = {}
    for line in lines:
        if match := NAMED_COMMENT.match(line):
            fields[match[1]] = line[match.end() :].strip()
        elif line.strip("# ") == "newdoc":
            fields["newdoc id"] = ""
    return fields.pop("newdoc id", None), fields.pop("text", None), fields


def write_comments(entry: Entry, number: int, opens: bool, text: str) -> list[str]:
    """Metadata that is plain text, under a key that can be read back."""
    fields = {"newdoc id": entry.document.name or str(number)} if opens else {}
    fields["sent_id"] = str(number)
    for key, value in entry.meta.items():
        match = NAMED_COMMENT.fullmatch(f"# {key} = ")
        if match and isinstance(value, str | int | float) and key not in ("text", "newdoc id"):
            fields[key] = str(value)
    return [
        f"# {key} = {_BREAK.sub(' ', value)}" for key, value in (fields | {"text": text}).items()
    ]
