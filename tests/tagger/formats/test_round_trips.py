"""Properties of every format: what is written reads back, and damage gives a message."""

import json
import random
import zipfile
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.formats.catalogue import FORMATS, WRITTEN
from tagger.formats.report import Report
from tagger.formats.writing import written
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import SCHEMES
from tagger.text.spans import Span, clean_spans, outermost, trim
from tagger.text.tokens import split_at_spans
from tests.support import corpus, documents_in, phrases, tagged
from tests.tagger.formats.samples import SAMPLES, read_packed, zip_of

TWO_WAY = [name for name in WRITTEN if name != "csv"]
WITH_OFFSETS = [name for name in TWO_WAY if not FORMATS[name].tagged]
WITH_META = [name for name in WITH_OFFSETS if name != "brat"]

LETTERS = st.characters(codec="utf-8", exclude_characters="\0␣¦")
TEXTS = st.text(LETTERS | st.sampled_from(' \n\r\t#=O,"_-😀中.'), min_size=1).filter(str.strip)
LABELS = st.sampled_from(["LOC", "work of art", "人名", "B", "a-b", "x|y=z", "😀"])


@st.composite
def documents(draw):
    text, sentences = "", []
    for own in draw(st.lists(TEXTS.map(str.strip), min_size=1, max_size=3)):
        places = st.tuples(st.integers(0, len(own)), st.integers(0, len(own))).map(sorted)
        ranges = [trim(own, *place) for place in draw(st.lists(places, max_size=3))]
        spans = outermost([Span(a, b, draw(LABELS)) for a, b in ranges if a < b], len(own))
        text += draw(st.sampled_from([" ", "\n", "\r\n\r\n"])) if text else ""
        sentences.append(Sentence(own, clean_spans(spans, own), start=len(text)))
        text += own
    return Document(text, sentences, {"source": draw(TEXTS), "page": [1, None]}, name="doc")


def again(document, format, **options):
    """With no option given. A plain sentence comes first, as it would in a real file."""
    first = Document("It begins", [Sentence("It begins", [Span(0, 2, "LOC")])])
    content = written([first, document], format, **options)
    return read_packed(content, encoding="utf-8", empty="gold")[1:]


def placed(documents):
    return [s.moved(one.start) for d in documents for one in d.sentences for s in one.spans]


def as_tokens(sentence):
    tokens = split_at_spans(sentence.text, sentence.token_ranges(), sentence.spans)
    words = ["".join(sentence.text[start:end].split()) for start, end in tokens]
    return words, [
        ("".join(sentence.text[s.start : s.end].split()), s.label) for s in sentence.spans
    ]


@pytest.mark.parametrize("format", WITH_META)
@settings(max_examples=40)
@given(documents())
def test_a_record_a_sentence_keeps_text_spans_and_metadata(format, document):
    read = again(document, format)
    sentences = [one for part in read for one in part.sentences]
    assert [(s.text, s.spans) for s in sentences] == [(s.text, s.spans) for s in document.sentences]
    assert all(part.meta.items() >= document.meta.items() for part in read)


@pytest.mark.parametrize("format", WITH_OFFSETS)
@settings(max_examples=40)
@given(documents())
def test_a_record_a_document_keeps_the_original_text_and_its_offsets(format, document):
    (read,) = again(document, format, per_document=True)
    assert (read.text, placed([read])) == (document.text, placed([document]))


@pytest.mark.parametrize("format", [name for name in TWO_WAY if FORMATS[name].tagged])
@settings(max_examples=40)
@given(documents(), st.sampled_from(list(SCHEMES)))
def test_a_tag_a_token_keeps_tokens_and_spans_in_every_scheme(format, document, scheme):
    read = [one for part in again(document, format, scheme=scheme) for one in part.sentences]
    assert list(map(as_tokens, read)) == list(map(as_tokens, document.sentences))


@settings(max_examples=40)
@given(documents(), st.booleans(), st.booleans())
def test_jsonl_keeps_everything_and_writes_the_same_bytes_again(document, per_document, marked):
    document.marked = marked
    for sentence in document.sentences:
        sentence.tokens = sentence.token_ranges()
        sentence.tokens = split_at_spans(sentence.text, sentence.tokens, sentence.spans)
        sentence.known_labels, sentence.suggestions = frozenset({"LOC"}), sentence.spans[1:]
        sentence.answers = {"ada": sentence.spans, "omar": []}
    content = written([document], "jsonl", per_document=per_document)
    (read,) = documents_in(content, encoding="utf-8")
    assert (read.sentences, read.meta, read.marked) == (document.sentences, document.meta, marked)
    assert written([read], "jsonl", per_document=per_document) == content


@pytest.mark.parametrize("format", WITH_OFFSETS)
def test_unlabelled_text_never_comes_back_as_having_no_entities(format):
    sentences = [Sentence("Ada left.", [Span(0, 3, "PER")]), Sentence("Omar came.", start=10)]
    read = again(Document("Ada left. Omar came.", sentences, name="a"), format, per_document=True)
    assert [one.spans for part in read for one in part.sentences] == [[Span(0, 3, "PER")], None]


def damaged(content, dice):
    start = dice.randrange(len(content))
    end = start + dice.choice([0, 1, 1, 5, 40, len(content)])
    filler = dice.choice([b"", b"\t", b"\n", b'"', b"-1", b"9" * 30, b"\xff", b"[", b"#", b"\0"])
    return content[:start] + filler + content[end:]


def with_a_stray(value, dice):
    """The same JSON, with one value somewhere in it of another type."""
    if isinstance(value, dict | list) and value and dice.random() < 0.85:
        key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_a_stray(value[key], dice)
        return value
    return dice.choice([None, -1, 10**15, 1.5, True, "", "x", [], [[]], [None], {}, [{}], {"a": 1}])


def gives_sentences_or_a_message(content, name, format):
    with suppress(TaggerError):
        for document in read_packed(content, name, report=Report(strict=False), format=format):
            for one in document.sentences:
                assert document.text[one.start : one.end] == one.text
                assert one.spans is None or clean_spans(one.spans, one.text) == one.spans
                assert one.text.strip()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_sentences_or_a_message(name):
    dice, content = random.Random(name), SAMPLES[name]()
    for format in FORMATS:
        gives_sentences_or_a_message(content, name, format)
    for _ in range(40):
        gives_sentences_or_a_message(damaged(content, dice), name, None)
        if zipfile.is_zipfile(BytesIO(content)):
            with zipfile.ZipFile(BytesIO(content)) as archive:
                members = {one: archive.read(one) for one in archive.namelist()}
            victim = dice.choice(sorted(members))
            members[victim] = damaged(members[victim] or b" ", dice)
            gives_sentences_or_a_message(zip_of(members), name, None)
        elif content[:1] in b"[{":
            records = (
                json.loads(content)
                if content[:1] == b"["
                else list(map(json.loads, content.splitlines()))
            )
            gives_sentences_or_a_message(
                json.dumps(with_a_stray(records, dice)).encode(), name, None
            )


@pytest.mark.parametrize("format", TWO_WAY)
@pytest.mark.parametrize("task", ["chunks", "tags"])
def test_chunks_and_token_tags_come_back_from_every_format(format, task):
    gold = tagged(corpus(3)) if task == "tags" else [replace(s, task=task) for s in corpus(3)]
    content = written([Document(one.text, [one]) for one in gold], format)
    read = [one for part in read_packed(content, task=task) for one in part.sentences]
    assert [(one.task, phrases(one)) for one in read] == [(task, phrases(one)) for one in gold]


@pytest.mark.parametrize(
    "text", ["the cat sat", "Hello World", "it rains\nwe stay\n", "你好 世界\n再见 朋友"]
)
def test_short_prose_is_not_taken_for_token_tags(text):
    read = [one for part in documents_in(text, task="tags") for one in part.sentences]
    assert " ".join(one.text for one in read).split() == text.split()
