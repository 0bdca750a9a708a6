"""Every format by name. A format's module is imported only when it is used."""

from importlib import import_module
from typing import Any, NamedTuple

from tagger.errors import TaggerError


class Format(NamedTuple):
    title: str
    suffix: str
    reader: str | None
    writer: str | None
    tagged: bool = False
    """It has a tag a token, so it takes a scheme, and cannot mix labelled text with unlabelled."""

    @property
    def is_folder(self) -> bool:
        return self.suffix == "zip"


FORMATS = {
    "conll": Format("CoNLL", "conll", "conll.read", "conll.write", tagged=True),
    "jsonl": Format("Spanloop JSONL", "jsonl", "jsonl.read", "jsonl.write"),
    "huggingface": Format("Hugging Face", "jsonl", "huggingface.read", "huggingface.write", True),
    "spacy": Format("spaCy DocBin", "spacy", "docbin.read", "docbin.write"),
    "conllu": Format("CoNLL-U", "conllu", "universal.read", "universal.write", tagged=True),
    "uner": Format("Universal NER", "iob2", "conll.read", "universal.write_uner", tagged=True),
    "doccano": Format("doccano", "jsonl", "doccano.read", "doccano.write"),
    "label-studio": Format("Label Studio JSON", "json", "label_studio.read", "label_studio.write"),
    "label-studio-min": Format(
        "Label Studio JSON-MIN", "json", "label_studio.read_min", "label_studio.write_min"
    ),
    "label-studio-conll": Format(
        "Label Studio CoNLL", "conll", "conll.read", "conll.write_for_label_studio", tagged=True
    ),
    "prodigy": Format("Prodigy", "jsonl", "prodigy.read", "prodigy.write"),
    "brat": Format("brat", "zip", "brat.read", "brat.write"),
    "webanno": Format("WebAnno TSV 3", "tsv", "webanno.read", None),
    "cluener": Format("CLUENER", "json", "cluener.read", None),
    "csv": Format("CSV", "csv", "delimited.read", "entity_list.write"),
    "excel": Format("Excel", "xlsx", "office.read_excel", None),
    "word": Format("Word", "docx", "office.read_word", None),
    "text": Format("TXT", "txt", "plain.read", None),
}
READ = [name for name, format in FORMATS.items() if format.reader]
WRITTEN = [name for name, format in FORMATS.items() if format.writer]


def reader_of(name: str) -> Any:
    return _load(FORMATS[_checked(name, READ)].reader)


def writer_of(name: str) -> Any:
    return _load(FORMATS[_checked(name, WRITTEN)].writer)


def _checked(name: str, choices: list[str]) -> str:
    if name not in choices:
        raise TaggerError(
            'There is no format "{format}". Choose from {choices}.',
            format=name,
            choices=", ".join(choices),
        )
    return name


def _load(path: str | None) -> Any:
    module, function = str(path).split(".")
    return getattr(import_module(f"tagger.formats.{module}"), function)
