from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.formats import files, plain
from tagger.formats.reading import ReadOptions
from tests.support import corpus, sentences_in

CHINESE = "".join(sentence.text for sentence in corpus(20, "zh"))
SPANISH = "El señor Muñoz viajó a Málaga y compró un piso allí. ¿Quién lo habría pensado?\n" * 9


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CHINESE, "gb18030"), (CHINESE, "utf-16"), (CHINESE, "utf-8-sig"), (SPANISH, "latin-1")],
    ids=["gb18030", "utf-16", "bom", "latin-1"],
)
def test_other_encodings_give_the_same_text(text, encoding):
    assert sentences_in(text.encode(encoding)) == sentences_in(text)


def test_raw_text_is_split_by_the_rules_of_its_own_language():
    text = "Am 3. Oktober fuhren wir nach Köln bzw. Bonn, weil dort die Großeltern wohnen.\n" * 4
    assert len(sentences_in(text)) == 4


@pytest.mark.parametrize("text", [CHINESE, SPANISH], ids=["zh", "es"])
def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing(text):
    with pytest.raises(TaggerError, match="line 2: This is not utf-8"):
        sentences_in(b"One\nTwo \x92\n" + text.encode())


def test_one_accent_after_much_ascii_is_still_utf8():
    assert sentences_in("It rained.\n" * 30_000 + "Zoë left.")[-1].text == "Zoë left."


@pytest.mark.parametrize("text", ["I sent an e-mail", "Plan B\nVitamin B", "Model S-100\nI am O"])
def test_prose_that_ends_in_something_like_a_tag_is_prose(text):
    assert [sentence.text for sentence in sentences_in(text)] == text.splitlines()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "a.txt: The file is empty"),
        ("a.txt", b" \r\n", "a.txt: The file is empty"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.png: This is a binary file"),
        ("a.json", b'[\n {"text": "a"}\n]', "one JSON document"),
        ("a.csv", b"id,text\n1,Ada left\n", "looks like a table"),
        ("a.conll", b"Ada NNP\nleft VBD\n", "line 1: Found no column of tags"),
        ("a.txt", b"ok\n" + b"x" * 100_001, "line 2: This sentence has 100,001 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(name, content, message):
    with pytest.raises(TaggerError, match=message):
        sentences_in(content, name)


def test_a_label_outside_those_allowed_is_refused():
    with pytest.raises(TaggerError, match='line 3: The label "ORG" is not one of LOC, PER'):
        sentences_in("a O\n\nIBM B-ORG\n", allowed_labels=frozenset({"PER", "LOC"}))


PIECES = [
    "a",
    " ",
    "\t",
    "\n",
    "O",
    "B-X",
    ",",
    '"',
    "#",
    "-DOCSTART-",
    '{"text":',
    '"a"',
    "}",
    "␣",
]


@given(
    st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode) | st.binary(),
    st.sampled_from([None, "conll", "jsonl", "text"]),
)
def test_any_bytes_give_sentences_or_a_message(content, format):
    with suppress(TaggerError):
        assert all(sentence.text.strip() for sentence in sentences_in(content, format=format))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_encoding_shows_however_late_in_the_file(encoding, monkeypatch):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", 1000)
    late = "Señor Muñoz llegó a Málaga después de una reunión en el año próximo."
    content = ("Plain words.\n" * 200 + f"{late}\n" * 5).encode(encoding)
    assert sentences_in(content)[-1].text == late


def test_a_stray_byte_far_into_a_file_is_reported_on_its_line():
    content = "Café au lait.\n".encode() * 3000 + b"\xff\n"
    with pytest.raises(TaggerError, match="line 3001: This is not utf-8"):
        sentences_in(content)


@pytest.mark.parametrize("record", ["Ada left.\n", '{"text": "Ada left."}\n', "Ada\tB-PER\n\n"])
def test_the_first_sentence_comes_before_the_file_has_been_read(record):
    file = BytesIO(record.encode() * 200_000)
    documents = files.read_documents(file, "file", ReadOptions(language="en", in_parts=True))
    assert next(documents).sentences[0].text.startswith("Ada")
    assert file.tell() < len(file.getvalue()) / 3


def test_a_text_in_parts_has_the_same_sentences(monkeypatch):
    monkeypatch.setattr(plain, "_PART_CHARACTERS", 100)
    text = "".join(f"{s.text} {s.text}\n" + "\n" * (n % 7 == 0) for n, s in enumerate(corpus(40)))
    whole, parts = (sentences_in(text, in_parts=in_parts) for in_parts in (False, True))
    assert [s.text for s in parts] == [s.text for s in whole]
