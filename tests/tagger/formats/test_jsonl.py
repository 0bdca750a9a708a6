import json

import pytest

from tagger.errors import TaggerError
from tagger.text.documents import Sentence
from tests.support import documents_in, phrases, sentences_in


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def span(start, end, label="LOC"):
    return {"start": start, "end": end, "label": label}


def test_offsets_count_code_points_of_the_text_as_it_came():
    content = lines(
        {"text": "😀 Paris", "spans": [span(2, 7)]}, {"text": "Hi\r\nBob", "spans": [span(4, 7)]}
    )
    assert [phrases(s) for s in sentences_in(content)] == [[("Paris", "LOC")], [("Bob", "LOC")]]


def test_raw_text_is_split_but_a_record_with_spans_is_not():
    text = "Ada left. Omar came."
    sentences = sentences_in(lines({"text": text}, {"text": text, "spans": []}))
    assert [(s.text, s.spans) for s in sentences] == [
        ("Ada left.", None),
        ("Omar came.", None),
        (text, []),
    ]


def test_ignored_labels_leave_sentences_and_tokens_as_they_are():
    content = lines({"text": "A b. C", "spans": [span(0, 99)], "tokens": ["A", "b.", "C"]})
    assert sentences_in(content, ignore_labels=True) == [
        Sentence("A b. C", None, [(0, 1), (2, 4), (5, 6)])
    ]


def test_keys_in_any_case_and_numbers_as_spreadsheets_write_them_are_read():
    content = lines({"Text": "in Oslo", "SPANS": [{"Start": "3", "End": 7.0, "Label": "LOC"}]})
    assert phrases(*sentences_in(content)) == [("Oslo", "LOC")]


def test_other_fields_are_kept_as_metadata():
    (document,) = documents_in(lines({"text": "a", "id": 7, "meta": {"page": 2}}))
    assert document.meta == {"id": 7, "page": 2}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"text": "\\ud83d"}', "not valid JSON"),
        ('{"text": "a\\u0000"}', "NUL"),
        ('{"text": "a", "meta": ' + "[" * 60 + "]" * 60 + "}", "nested"),
        ("[1]", "Expected a record"),
        ('{"tweet": "a"}', 'needs a "text"'),
        (lines({"text": "ab", "spans": [span(0, 3)]}), "outside its text"),
        (lines({"text": "ab", "spans": [span(0, 1.5)]}), "whole numbers"),
        (lines({"text": "ab", "label": [[0, 2, "X"]]}), 'has "label" but no "spans"'),
        (lines({"text": "a b", "tokens": ["a", "c"]}), 'token "c"'),
    ],
)
def test_a_bad_record_is_named_with_its_line(bad, message):
    with pytest.raises(TaggerError, match=f"a.jsonl, line 3: .*{message}"):
        sentences_in('{"text": "fine"}\n\n' + bad, "a.jsonl", format="jsonl")
