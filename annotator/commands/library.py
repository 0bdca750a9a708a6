"""The commands that turn one file into another, with no database."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import click

from annotator.commands import options
from annotator.commands.inputs import load_model, read_documents, say_losses
from annotator.commands.terminal import write_output
from tagger.formats.catalogue import FORMATS
from tagger.formats.options import ReadOptions, WriteOptions
from tagger.formats.report import Report
from tagger.text.documents import Document, in_context

if TYPE_CHECKING:
    from tagger.formats.writing import Output
    from tagger.models.tagger import Tagger

_TAGGED_AT_ONCE = 2000
_PART_TAGGED = 250_000


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--to", type=options.WRITTEN_FORMATS, required=True)
@click.option("--skip-bad", is_flag=True, help="Name the faulty records, and convert the rest.")
@options.output
@options.reading
@options.writing
def convert(
    file: Path, to: str, skip_bad: bool, output: Path | None, reading: ReadOptions, **writing: Any
) -> None:
    """Convert FILE, which may be a folder or a zip, to another format."""
    report = Report(strict=not skip_bad)
    documents = read_documents(file, reading, report)
    files = _written(documents, to, WriteOptions(**writing), report)
    if output is None and not FORMATS[to].is_folder:
        # Made in full first, so that a fault late in the file leaves no half result.
        with TemporaryFile() as whole:
            whole.writelines((one := next(files)).content)
            whole.seek(0)
            write_output(iter([one._replace(content=whole)]), False, None)
    else:
        write_output(files, FORMATS[to].is_folder, output)
    say_losses(report)


@click.command()
@click.argument("folder", type=options.MODEL, metavar="DIR")
@click.argument("file", type=options.INPUT_FILE, default="-")
@click.option("--to", type=options.WRITTEN_FORMATS, help="By default, that of -o's name, or jsonl.")
@options.output
@options.device
@options.beam
@options.reading
@options.writing
def tag(
    folder: Path,
    file: Path,
    to: str | None,
    output: Path | None,
    device: str,
    beam: int | None,
    reading: ReadOptions,
    **writing: Any,
) -> None:
    """Tag FILE, or standard input, with the model in DIR. Labels in the input are ignored."""
    tagger, report, to = (
        load_model(folder, device, beam),
        Report(),
        to or options.format_of(output, "jsonl"),
    )
    as_text = replace(
        reading,
        language=tagger.language,
        ignore_labels=True,
        part_length=_PART_TAGGED,
        task=tagger.sources.task,
    )
    tagged = _tagged(tagger, read_documents(file, as_text, report))
    write_output(
        _written(tagged, to, WriteOptions(**writing), report), FORMATS[to].is_folder, output
    )
    say_losses(report)


def _written(
    documents: Iterable[Document], format: str, writing: WriteOptions, report: Report
) -> Iterator["Output"]:
    from tagger.formats.writing import write_files

    return write_files(documents, format, "", writing, report)


def _tagged(tagger: "Tagger", documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence comes back as a document of its own, so that a long one is never held whole."""
    parts = (
        replace(document, sentences=[sentence], marked=document.marked and index == 0)
        for document in documents
        for index, sentence in enumerate(in_context(document))
    )
    while chunk := list(islice(parts, _TAGGED_AT_ONCE)):
        predictions = tagger.predict([part.sentences[0] for part in chunk], remember=False)
        for part, prediction in zip(chunk, predictions, strict=True):
            yield replace(part, sentences=[replace(part.sentences[0], spans=prediction.spans)])


COMMANDS = (convert, tag)
