import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.text.documents import Sentence
from tagger.text.phrases import PhraseMemory
from tagger.text.schemes import parse_tag, spans_to_bio, tags_to_spans
from tagger.text.spans import Span, clean_spans
from tests.support import marked


def test_a_space_at_the_edge_of_a_span_is_left_out():
    assert clean_spans([Span(2, 9, "LOC")], "in Paris now") == [Span(3, 8, "LOC")]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([Span(0, 9, "A")], "outside its text"),
        ([Span(-1, 2, "A")], "outside its text"),
        ([Span(2, 2, "A")], "covers no text"),
        ([Span(4, 1, "A")], "covers no text"),
        ([Span(2, 3, "A")], "covers no text"),
        ([Span(0, 4, "A"), Span(3, 8, "A")], "overlap"),
        ([Span(0, 2, "A"), Span(0, 2, "B")], "overlap"),
        ([Span(0, 2, " ")], "cannot be a label"),
    ],
)
def test_spans_that_tags_could_not_hold_are_refused(spans, message):
    with pytest.raises(TaggerError, match=message):
        clean_spans(spans, "in Paris")


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])))
def test_bio_tags_read_back_as_the_spans_that_they_were_written_from(tags):
    tokens = [(2 * i, 2 * i + 1) for i in range(len(tags))]
    spans = tags_to_spans(map(parse_tag, tags), tokens)
    assert tags_to_spans(map(parse_tag, spans_to_bio(spans, tokens)), tokens) == spans


def test_a_remembered_phrase_matches_whole_tokens_only():
    memory = PhraseMemory([marked("[Oslo|LOC] is cold"), marked("去[北京|LOC]")])
    found = memory.add_matches(Sentence("Oslofjord, Oslo, 在北京"), [])
    assert found == [Span(11, 15, "LOC"), Span(18, 20, "LOC")]


def test_a_phrase_that_is_mostly_left_unlabelled_is_not_suggested():
    memory = PhraseMemory([marked("[May|PER] spoke"), marked("May we go"), marked("May I")])
    assert memory.add_matches(Sentence("May it rain"), []) == []
