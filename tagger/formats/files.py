"""Reading any files into documents, with each fault under its file's name."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from tagger.errors import LineError, TaggerError
from tagger.formats.archives import DAMAGED_ZIP, damaged_zip, opened_files
from tagger.formats.catalogue import reader_of
from tagger.formats.options import ReadOptions
from tagger.formats.recognition import recognise
from tagger.formats.records import sample_records
from tagger.formats.report import Refusal, Report
from tagger.formats.source import File, Source
from tagger.text.documents import Document, Sentence, in_context
from tagger.text.tasks import Task, token_spans

_SIDE_FILE = re.compile(r"(?i)(^|/)((readme|licen[cs]e)(\.\w+)?|[^/]*\.conf|dataset_\w+\.json)$")
_SPLITS = {
    "train": re.compile(r"(?i)(?<![a-z])train(ing)?(?![a-z])|训练"),
    "dev": re.compile(r"(?i)(?<![a-z])(dev|devel|val|valid|validation|eval|testa)(?![a-z])|验证"),
    "test": re.compile(r"(?i)(?<![a-z])(test|testing|testb)(?![a-z])|测试"),
}
_UNTELLING = re.compile(r"\.\w+$|[\d\W_]")
_DEEPEST_SPLIT = 5
# These give a text that nobody has opened the same empty list as one that has no entities.
_UNSURE_OF_EMPTY = ("doccano", "brat")
_UNTOUCHED_RUN = 50
_LABEL_FIELDS = (
    "label",
    "labels",
    "entities",
    "entity_list",
    "annotations",
    "ents",
    "ner",
    "spans",
)


def read(path: str | PathLike[str], **options: Any) -> list[Sentence]:
    """The sentences of a file, folder or zip. What could not be kept comes as a warning."""
    report = Report()
    with opened_files([(str(path), Path(path))]) as files:
        documents = read_files(files, ReadOptions(**options), report)
        sentences = [sentence for _, document in documents for sentence in in_context(document)]
    for remark in [*report.remarks(), *(one.message for one in report.rejections[:1])]:
        warnings.warn(f"{path}: {remark}", stacklevel=2)
    return sentences


def read_files(
    files: Sequence[File], options: ReadOptions, report: Report
) -> Iterator[tuple[File, Document]]:
    """Documents as the files are read, so a fault comes only when its line is reached."""
    sources = (Source(file, options, report) for file in _teams(_wanted(files, report), options))
    read = ((source, document) for source in sources for document in _documents(source))
    for source, document in _told_from_untouched(read):
        yield source.file, document
    if report.total == report.rejected:
        if report.rejections:
            raise Refusal(report.rejections[0].message)
        raise Refusal("There is no text in these files.")


def splits_by_name(files: Sequence[File]) -> dict[str, str]:
    """By file name, where a training file comes together with a dev or a test file."""
    found: dict[str, str] = {}
    for depth in range(_DEEPEST_SPLIT):
        # Names that differ only in their split, so that train_crash and blood_test give none.
        alike = defaultdict[str, dict[str, str]](dict)
        for file in files:
            for part in PurePath(file.name).parts[depth : depth + 1]:
                named = {n: p.sub("", part) for n, p in _SPLITS.items() if p.search(part)}
                if len(named) == 1 and file.name not in found:
                    ((split, rest),) = named.items()
                    alike[_UNTELLING.sub("", rest.lower())][file.name] = split
        for group in alike.values():
            found |= group if {"train"} < set(group.values()) else {}
    return found


def _wanted(files: Sequence[File], report: Report) -> list[File]:
    def is_beside(file: File) -> bool:
        is_empty = not file.size and not file.partners
        return len(files) > 1 and (is_empty or bool(file.folder and _SIDE_FILE.search(file.title)))

    wanted = [file for file in files if not is_beside(file)]
    report.notes["side files"] += len(files) - len(wanted)
    return wanted


def _teams(files: list[File], options: ReadOptions) -> list[File]:
    """doccano's zip has the same records in a file for each annotator."""
    if len(files) < 2 or any(file.suffix != ".jsonl" for file in files) or splits_by_name(files):
        return files

    def is_an_annotators(file: File) -> bool:
        source = Source(file, options, Report())
        with suppress(TaggerError, *DAMAGED_ZIP):
            is_doccano = (options.format or recognise(source)) == "doccano"
            return is_doccano and all("id" in record for record in sample_records(source))
        return False

    return [replace(files[0], partners=files[1:])] if all(map(is_an_annotators, files)) else files


def _documents(source: Source) -> Iterator[Document]:
    file, facts, report = source.file, source.facts, source.report
    report.files.append(facts)
    rejected, done, name = report.rejected, report.bytes_read + file.size, ""
    try:
        facts.format = source.options.format or recognise(source)
        for number, document in enumerate(reader_of(facts.format)(source), 1):
            first = document.sentences[0]
            if not document.name and (
                first.text != document.text or document.marked or document.offset
            ):
                is_part = document.offset and name
                document.name = name if is_part else f"{PurePath(file.title).stem}-{number}"
            name = document.name
            if document.meta and first.spans is None and first.suggestions is None:
                source.note(
                    "unread", any(_holds_objects(document.meta.get(k)) for k in _LABEL_FIELDS)
                )
            if task := source.options.task:
                _take_as(task, document)
            facts.sentences += len(document.sentences)
            yield document
        if not facts.sentences and report.rejected == rejected:
            raise TaggerError("The file is empty.")
    except Refusal:
        raise
    except TaggerError as error:
        # What follows such a fault cannot be read, so it could not be counted either.
        if facts.sentences or isinstance(error, LineError):
            raise source.refusal(error) from None
        source.reject(error)
    except DAMAGED_ZIP:
        raise source.refusal(damaged_zip()) from None
    report.bytes_read = done


def _take_as(task: Task, document: Document) -> None:
    for sentence in document.sentences:
        if sentence.task == "tags" != task and sentence.spans:
            raise TaggerError("The file has a tag on every token. Read it with the task tags.")
        sentence.task = task
        if task == "tags" and sentence.spans:
            sentence.spans = token_spans(sentence.spans, sentence.token_ranges())


def _told_from_untouched(
    read: Iterable[tuple[Source, Document]],
) -> Iterator[tuple[Source, Document]]:
    """People label in order, so a long run of records with no spans is where they stopped."""
    waiting, run = list[tuple[Source, Document]](), 0
    for item in read:
        source, document = item
        if source.facts.format in _UNSURE_OF_EMPTY and all(
            s.spans == [] for s in document.sentences
        ):
            waiting.append(item)
            run += len(document.sentences)
            if source.options.empty or run >= _UNTOUCHED_RUN:
                yield from _released(waiting, as_gold=source.options.empty == "gold")
        else:
            if waiting:
                yield from _released(waiting, as_gold=True)
            run = 0
            yield item
    yield from _released(waiting, as_gold=True)


def _released(
    waiting: list[tuple[Source, Document]], as_gold: bool
) -> Iterator[tuple[Source, Document]]:
    for source, document in waiting:
        source.report.notes["empty" if as_gold else "untouched"] += len(document.sentences)
        for sentence in () if as_gold else document.sentences:
            sentence.spans = None
        yield source, document
    waiting.clear()


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
