from io import BytesIO

import pytest

from tagger.errors import TaggerError
from tagger.formats import files, source
from tagger.formats.options import ReadOptions
from tagger.formats.report import Report
from tagger.formats.writing import written
from tests.support import corpus, documents_in, phrases, sentences_in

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
        ("a.json", b'[\n {"text": "a"},\n', "line 3: The file ends before its array"),
        ("a.json", b'[\n {"text": "a"},\n {"text": b}]', "line 3: This is not valid JSON"),
        ("a.json", b'[{"text": "a", "b": ' + b"[" * 100_000, "nested more than 50"),
        ("a.jsonl", b'{"text": "' + b"a " * 3_000_000, "line 1: This record is over the limit"),
        ("a.csv", b'id,text\n1,"Ada left\n2,Omar came\n', "line 2: The row's quotation marks"),
        ("a.ann", b"T1\tPER 0 3\tAda\n", "needs the .txt"),
        ("a.xml", b"<?xml version='1.0'?><a/>", "does not read RTF, XML"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_encoding_shows_however_late_in_the_file(encoding, monkeypatch):
    monkeypatch.setattr(source, "_SAMPLE_BYTES", 1000)
    late = "Señor Muñoz llegó a Málaga después de una reunión en el año próximo."
    content = ("Plain words.\n" * 200 + f"{late}\n" * 5).encode(encoding)
    assert sentences_in(content)[-1].text == late


def test_a_stray_byte_far_into_a_file_is_reported_on_its_line():
    content = "Café au lait.\n".encode() * 3000 + b"\xff\n"
    with pytest.raises(TaggerError, match="line 3001: This is not utf-8"):
        sentences_in(content)


@pytest.mark.parametrize("record", ["Ada left.\n", '{"text": "Ada left."}\n', "Ada\tB-PER\n\n"])
def test_the_first_sentence_comes_before_the_file_has_been_read(record):
    content, report = record.encode() * 200_000, Report()
    file = source.File("file", len(content), lambda: BytesIO(content))
    documents = files.read_files([file], ReadOptions(language="en", part_length=10_000), report)
    assert next(documents)[1].sentences[0].text.startswith("Ada")
    assert 0 < report.bytes_read < len(content) / 3


def test_a_text_in_parts_has_the_same_sentences_at_the_same_offsets():
    text = "".join(f"{s.text} {s.text}\n" + "\n" * (n % 7 == 0) for n, s in enumerate(corpus(40)))
    whole, parts = documents_in(text), documents_in(text, part_length=100)
    assert len(parts) > len(whole) == 1
    assert written(parts, "jsonl") == written(whole, "jsonl")


def test_one_bad_line_among_many_is_rejected_and_the_count_adds_up():
    report, good = Report(strict=False), "Ada B-PER\nleft O\n\n" * 1000
    sentences = sentences_in(f"{good}Berlin\nis O\n\n{good}", report=report)
    assert (len(sentences), report.rejected, report.total) == (2000, 1, 2001)
    assert report.rejections[0].line == 3001


def test_what_python_cannot_keep_comes_as_a_warning(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "New York", "spans": [[4, 8, "B"], [0, 8, "A"]]}')
    with pytest.warns(UserWarning, match="overlap another.*: 1"):
        assert phrases(*files.read(path)) == [("New York", "A")]
    with pytest.warns(UserWarning, match="that you dropped: 1"):
        assert phrases(*files.read(path, label_map={"A": "", "B": "C"})) == [("York", "C")]
