import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.text.spans import Span
from tagger.text.tokens import join_words, locate_words, split_at_spans, tokenize


def words(text, tokens=None):
    return [text[start:end] for start, end in tokens or tokenize(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我在Apple买了iPhone15", "我 在 Apple 买 了 iPhone15"),
        ("“好。”张三说", "“ 好 。 ” 张 三 说"),
        ("𠮷田在北京", "𠮷 田 在 北 京"),
        ("Ada's U.S. trip cost 1,000.50.", "Ada 's U.S. trip cost 1,000.50 ."),
        ("London-based", "London - based"),
        ("👨‍👩‍👧 cafe\u0301", "👨‍👩‍👧 cafe\u0301"),
        ("שלום IBM", "שלום IBM"),
    ],
)
def test_tokens_are_words_or_single_unspaced_characters(text, expected):
    assert words(text) == expected.split()


@given(st.text())
def test_tokens_cover_all_but_white_space(text):
    assert "".join("".join(words(text)).split()) == "".join(text.split())


def test_a_token_is_cut_at_the_edge_of_a_span():
    text = "an iPhone15"
    assert words(text, split_at_spans(text, tokenize(text), [Span(3, 9, "X")])) == [
        "an",
        "iPhone",
        "15",
    ]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("He left .", "He left ."),
        ("他 2 0 0 8 年 来 ， 好", "他2008年来，好"),
        ("我 在 New York 住", "我在New York住"),
        ("The word 北 京 is short", "The word 北京 is short"),
        ("1 - 0", "1 - 0"),
    ],
)
def test_joined_tokens_get_spaces_only_where_their_script_has_them(tokens, text):
    joined, ranges = join_words(tokens.split())
    assert joined == text
    assert locate_words(tokens.split(), joined) == ranges
