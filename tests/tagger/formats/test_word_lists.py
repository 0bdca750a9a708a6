import openpyxl
import pytest

import tagger
from tagger.errors import TaggerError
from tagger.models.word_vectors import read_vectors

BOTH = [("New York", "LOC"), ("Oslo", "LOC"), ("Ada", "PER")]


def entries(tmp_path, name, content, label=None, encoding="utf-8"):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    return [entry[:2] for entry in tagger.read_lexicon(path, label).entries]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "New York\tLOC\nOslo\tLOC\n\nAda\tPER\n"),
        ("a.txt", "New York LOC\r\nOslo LOC\r\nAda PER"),
        ("a.txt", "LOC New York\nLOC Oslo\nPER Ada\n"),
        ("a.csv", "\ufeffLabel;Term\nLOC;New York\nLOC;Oslo\n;\nPER;Ada\n"),
        ("a.csv", "Our names\n\nid,phrase,type\n1,New York,LOC\n2,Oslo,LOC\n3,Ada,PER\n"),
        ("a.tsv", "LOC\tNew York\nLOC\tOslo\nPER\tAda\n"),
        ("a.jsonl", "\n".join(f'{{"label": "{b}", "pattern": "{a}"}}' for a, b in BOTH)),
    ],
)
def test_lists_and_tables_give_the_same_entries(tmp_path, name, content):
    assert entries(tmp_path, name, content) == BOTH


def test_a_plain_list_takes_the_given_label_or_its_files_name(tmp_path):
    content = "Washington, D.C.\nOslo\n"
    assert entries(tmp_path, "city.txt", content) == [
        ("Washington, D.C.", "city"),
        ("Oslo", "city"),
    ]
    assert entries(tmp_path, "city.txt", content, "LOC", "utf-16")[1] == ("Oslo", "LOC")
    assert entries(tmp_path, "a.txt", "北京 300 ns\n张伟 5 nr\n") == [
        ("北京", "ns"),
        ("张伟", "nr"),
    ]


def test_plain_token_patterns_become_phrases(tmp_path):
    content = '{"pattern": [{"lower": "new"}, {"LOWER": "york"}]}\n{"pattern": [{"TEXT": "a"}]}'
    assert entries(tmp_path, "a.jsonl", content) == [("new york", "a"), ('[{"TEXT":"a"}]', "a")]


def test_a_workbooks_sheets_name_their_labels(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "LOC"
    book.create_sheet("PER")
    for phrase, label in BOTH:
        book[label].append([phrase])
    book.save(tmp_path / "a.xlsx")
    assert [entry[:2] for entry in tagger.read_lexicon(tmp_path / "a.xlsx").entries] == BOTH


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Oslo\n/(/\n", "a.txt, line 2: The rule"),
        ("a.csv", "term,label\nOslo,LOC\nAda,\n", "a.csv, line 3: The row has no label"),
        ("a.txt", "\n\n", "no phrases"),
        ("a.csv", "Paris,France\nOslo,Norway\n", "No column looks like labels"),
    ],
)
def test_a_fault_names_its_line(tmp_path, name, content, message):
    with pytest.raises(TaggerError, match=message):
        entries(tmp_path, name, content)


@pytest.mark.parametrize(
    "content", ["cat 1 2\n北京 3 4\n", "2 2\r\ncat 1.0 2e0 \r\n\r\n北京\t3\t4 \r\n"]
)
def test_glove_and_word2vec_files_give_the_same_vectors(tmp_path, content):
    (path := tmp_path / "vectors.txt").write_text(content)
    assert read_vectors(path).lookup(["Cat", "北京", "dog"]).tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize("line", ["dog 1", "dog 1 x", "dog 1 nan"])
def test_a_broken_vector_names_its_line(tmp_path, line):
    (path := tmp_path / "vectors.txt").write_text(f"cat 1 2\n{line}\n")
    with pytest.raises(TaggerError, match="line 2"):
        read_vectors(path)
