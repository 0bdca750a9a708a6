"""What is written loads in the libraries that people train with, with the same spans."""

import json

import pytest

from tagger.formats.writing import written
from tagger.text.documents import Document
from tests.support import corpus, marked, phrases

SENTENCES = [*corpus(3), *corpus(3, "zh"), marked("😀 [Paris|LOC] [London|LOC]-based [i|X]Phone")]
EXPECTED = [(p.replace(" ", ""), label) for one in SENTENCES for p, label in phrases(one)]


@pytest.fixture
def saved(tmp_path):
    def save(format, **options):
        path = tmp_path / f"data.{format}"
        path.write_bytes(written([Document(s.text, [s]) for s in SENTENCES], format, **options))
        return path

    return save


def entities(words, tags, scheme):
    from seqeval.scheme import Entities

    (found,) = Entities([tags], scheme).entities
    return [("".join(words[one.start : one.end]), one.tag) for one in found]


@pytest.mark.parametrize(
    ("format", "converter"), [("conll", "ner"), ("conllu", "conllu"), ("spacy", None)]
)
def test_spacy_convert(saved, tmp_path, format, converter):
    from spacy.cli.convert import convert
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    path = saved(format)
    if converter:
        convert(path, tmp_path, file_type="spacy", converter=converter, n_sents=10, msg=None)
    docs = DocBin().from_disk(tmp_path / "data.spacy").get_docs(Vocab())
    assert [(e.text.replace(" ", ""), e.label_) for doc in docs for e in doc.ents] == EXPECTED


@pytest.mark.parametrize(
    ("ours", "theirs"), [("BIO", "IOB2"), ("IOB1", "IOB1"), ("BIOES", "IOBES"), ("BILOU", "BILOU")]
)
def test_seqeval_in_its_strict_mode(saved, ours, theirs):
    from seqeval import scheme

    blocks = saved("conll", scheme=ours).read_text().strip().split("\n\n")
    columns = [zip(*map(str.split, block.splitlines()), strict=True) for block in blocks]
    found = [entities(words, list(tags), getattr(scheme, theirs)) for words, tags in columns]
    assert sum(found, []) == EXPECTED  # noqa: RUF017


def test_hugging_face_datasets(saved, tmp_path):
    from datasets import Dataset
    from seqeval.scheme import IOB2

    rows = Dataset.from_json(str(saved("huggingface")), cache_dir=tmp_path)
    assert [e for row in rows for e in entities(row["tokens"], row["ner_tags"], IOB2)] == EXPECTED
    rows = Dataset.from_json(str(saved("jsonl")), cache_dir=tmp_path)
    assert [row["spans"] for row in rows] == [[s.as_dict() for s in one.spans] for one in SENTENCES]


def test_the_conllu_library(saved):
    import conllu

    sentences = conllu.parse(saved("conllu").read_text())
    assert [one.metadata["text"] for one in sentences] == [one.text for one in SENTENCES]
    assert [token["misc"]["NE"] for token in sentences[-1]][:3] == ["O", "B-LOC", "B-LOC"]


def test_doccanos_records_all_have_the_same_fields_as_its_import_needs(saved):
    records = map(json.loads, saved("doccano").read_text().splitlines())
    assert {tuple(record) for record in records} == {("text", "meta", "label")}
