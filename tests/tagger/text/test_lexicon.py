import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.text.documents import Sentence
from tagger.text.lexicon import Entry, Lexicon, learned_entries, parse_entry
from tests.support import marked


def matched(text, *lines):
    spans = Lexicon(parse_entry(line, "X") for line in lines).spans(Sentence(text))
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        (
            "New York Times in New  York",
            ["New York", "New York Times"],
            ["New York Times", "New  York"],
        ),
        ("Parisian Paris", ["Paris"], ["Paris"]),
        ("us, US and Us", ["US"], ["US"]),
        ("PARIS paris", ["Paris"], ["PARIS"]),
        ("Aspirin, ASPIRIN", ["aspirin"], ["Aspirin", "ASPIRIN"]),
        ("😀 Straße İzmir Oslo", ["straße", "Oslo"], ["Straße", "Oslo"]),
        ("南京市长江大桥", ["南京", "南京市", "市长", "长江大桥"], ["南京市", "长江大桥"]),
        ("C++ (a.b)", ["C++", "(a.b)"], ["C++", "(a.b)"]),
        ("ab-12 AB-345x AB-6", [r"/[A-Z]+-\d+/"], ["AB-6"]),
        ("ab-12", [r"/[A-Z]+-\d+/i"], ["ab-12"]),
        ("Dr Who and Who", [r"/Dr (?P<span>\w+)/"], ["Who"]),
        ("a b", ["/x*/"], []),
        (
            "take 2.5 MG or mg",
            ['[{"LIKE_NUM": true}, {"LOWER": {"IN": ["mg", "ml"]}}]'],
            ["2.5 MG"],
        ),
        ("the Big Red Inc", ['[{"is_title": true, "op": "+"}, {"text": "Inc"}]'], ["Big Red Inc"]),
        ("a b a c", ['[{"TEXT": "a"}, {"TEXT": "b", "OP": "!"}]'], ["a c"]),
    ],
)
def test_the_longest_whole_tokens_match(text, lines, expected):
    assert matched(text, *lines) == expected


WORDS = st.lists(st.sampled_from(["a", "ab", "b", "ß", "北"]), min_size=1, max_size=8)


@given(WORDS, st.lists(WORDS.map(lambda words: words[:3]), max_size=6))
def test_phrases_match_as_a_plain_search_would(words, listed):
    expected, place = [], 0
    while place < len(words):
        fitting = [one for one in listed if words[place : place + len(one)] == one]
        expected += [" ".join(max(fitting, key=len))] if fitting else []
        place += max(map(len, fitting), default=1)
    assert matched(" ".join(words), *map(" ".join, listed)) == expected


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("/(a/", "cannot be read"),
        ("/((a{999}){999}){999}/", "repeats too often"),
        (f"/{'a' * 3000}/", "over the limit"),
        ('[{"POS": "NOUN"}]', "no attribute"),
        ('[{"TEXT": "a", "OP": "x"}]', "cannot be read"),
        ("[{TEXT: a}]", "cannot be read"),
    ],
)
def test_a_faulty_rule_is_refused(line, reason):
    with pytest.raises(TaggerError, match=reason):
        parse_entry(line, "X")


@pytest.mark.parametrize("rule", ["/(a|aa)+$/", '[{"TEXT": {"REGEX": "(a|aa)+$"}}]'])
def test_a_rule_that_would_never_end_is_stopped(rule):
    with pytest.raises(TaggerError, match="takes too long"):
        matched("a" * 80 + "b", rule)


def test_the_gold_gives_each_phrase_its_usual_label_unless_it_is_mostly_left_alone():
    texts = ["[Jordan|LOC] [May|PER]", "[Jordan|LOC] May", "[Jordan|PER] in May"]
    assert learned_entries([*map(marked, texts)]) == [Entry("Jordan", "LOC")]
