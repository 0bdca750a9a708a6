"""Telling a file's format from its content. Its name only breaks ties."""

from tagger.errors import TaggerError
from tagger.formats import (
    cluener,
    conll,
    delimited,
    doccano,
    huggingface,
    label_studio,
    prodigy,
    universal,
    webanno,
)
from tagger.formats.archives import OFFICE_PARTS, is_zip, open_zip
from tagger.formats.records import is_json, sample_records
from tagger.formats.source import Source

# The more particular come first.
_JSON_FORMATS = {
    "label-studio": label_studio.claims,
    "prodigy": prodigy.claims,
    "label-studio-min": label_studio.claims_min,
    "jsonl": lambda record: isinstance(record.get("text"), str) and "spans" in record,
    "cluener": cluener.claims,
    "huggingface": huggingface.claims,
    "doccano": doccano.claims,
}
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "csv"}
_BY_SUFFIX |= dict.fromkeys((".conll", ".conllu", ".bio", ".bmes", ".iob", ".iob2"), "conll")
_ZLIB_HEADER = b"\x78\x9c"


def recognise(source: Source) -> str:
    if source.file.suffix == ".ann":
        return "brat"
    if is_zip(source.file):
        with open_zip(source.file) as archive:
            return next(name for part, name in OFFICE_PARTS.items() if part in archive.namelist())
    with source.file.open() as content:
        if content.read(2) == _ZLIB_HEADER:
            return "spacy"
    if not source.sample:
        return "text"
    if source.head.lstrip().startswith(("{\\rtf", "<?xml", "<!DOCTYPE html")):
        raise TaggerError("Spanloop does not read RTF, XML or HTML. Save it as text or .docx.")
    if is_json(source):
        records = sample_records(source)
        if any(map(doccano.is_sure_of, records)):
            return "doccano"
        return next(
            (n for n, claims in _JSON_FORMATS.items() if any(map(claims, records))), "jsonl"
        )
    for name, module in (
        ("webanno", webanno),
        ("conllu", universal),
        ("csv", delimited),
        ("conll", conll),
    ):
        if module.recognise(source):
            return name
    return _BY_SUFFIX.get(source.file.suffix, "text")
