import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.text.language import detect_language
from tagger.text.sentences import split_sentences
from tests.support import corpus


def texts(text):
    return [sentence.text for sentence in split_sentences(text)]


def test_english_and_chinese_split_in_one_text():
    assert texts("The U.S. Army left. 他来了。她走了！") == [
        "The U.S. Army left.",
        "他来了。",
        "她走了！",
    ]


def test_a_line_end_ends_a_sentence():
    assert texts("no stop here\r\nnor here\n\nthe end") == ["no stop here", "nor here", "the end"]


def test_a_very_long_line_splits_like_a_short_one():
    assert texts("他说：“好。”她走了！" * 2000) == texts("他说：“好。”她走了！") * 2000


def test_wrapped_prose_is_not_cut_at_its_line_ends():
    first = "The committee met on a wet morning and agreed that the bridge should stay shut."
    second = "Nobody in the village had been asked, and several people said so at some length."
    found = texts(textwrap.fill(" ".join([first, second] * 2), 60))
    assert [" ".join(text.split()) for text in found] == [first, second] * 2


@given(st.text(st.sampled_from('aB 。.!?"\n\r\t😀他)(')) | st.text())
def test_sentences_are_ranges_that_lose_no_text(text):
    sentences = split_sentences(text)
    assert all(text[s.start : s.start + len(s.text)] == s.text for s in sentences)
    assert "".join("".join(s.text for s in sentences).split()) == "".join(text.split())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_language_is_detected(language):
    assert detect_language([sentence.text for sentence in corpus(5, language)]) == language
