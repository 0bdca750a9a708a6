"""What the commands read: documents, gold, dictionaries and models."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from annotator.commands.terminal import progress_bar, say
from tagger.errors import TaggerError
from tagger.formats.options import ReadOptions
from tagger.formats.report import Report
from tagger.text.documents import Document, Sentence, in_context

if TYPE_CHECKING:
    from tagger.models.tagger import Tagger
    from tagger.text.lexicon import Lexicon


def read_documents(file: Path, reading: ReadOptions, report: Report) -> Iterator[Document]:
    from tagger.formats.archives import opened_files
    from tagger.formats.files import read_files

    piped = str(file) == "-"
    with opened_files(
        [("standard input", sys.stdin.buffer) if piped else (str(file), file)]
    ) as files:
        yield from (document for _, document in read_files(files, reading, report))


def say_losses(report: Report) -> None:
    for message in [*(one.message for one in report.rejections), *report.remarks()]:
        say(str(message))


def read_gold(file: Path, reading: ReadOptions, needed: bool = True) -> list[Sentence]:
    """If gold is not `needed`, a file without any gives its text."""
    report = Report()
    sentences = [s for one in read_documents(file, reading, report) for s in in_context(one)]
    gold = [sentence for sentence in sentences if sentence.spans is not None]
    say_losses(report)
    if needed and not gold:
        raise TaggerError(
            f"{file} has no labelled sentences. Give CoNLL, or JSONL with spans. "
            "For parts of speech, add --task tags."
        )
    return gold or sentences


def read_lexicons(names: Sequence[str]) -> "Lexicon":
    """Each is FILE or LABEL=FILE."""
    from tagger.formats.word_lists import read_lexicon
    from tagger.text.lexicon import Entry, Lexicon

    entries = list[Entry]()
    for name in names:
        label, _, path = ("", "", name) if Path(name).exists() else name.partition("=")
        entries += read_lexicon(path or name, label or None).entries
    return Lexicon(entries)


def load_model(folder: Path, device: str, beam: int | None = None) -> "Tagger":
    from tagger.models.storage import load

    with progress_bar() as progress:
        return load(folder, device, progress).with_beam(beam)
