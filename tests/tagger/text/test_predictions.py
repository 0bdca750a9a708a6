from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.text.predictions import CAUTION_LEVELS, Prediction
from tagger.text.spans import Span

spans = st.builds(
    lambda start, size, label, sure: Span(start, start + size, label, sure),
    st.integers(0, 12),
    st.integers(1, 4),
    st.sampled_from("AB"),
    st.floats(0, 1),
)


@st.composite
def predictions(draw):
    path, rivals = [], []
    for span in draw(st.lists(spans, max_size=10, unique=True)):
        (rivals if any(map(span.overlaps, path)) or draw(st.booleans()) else path).append(span)
    return Prediction(sorted(path), rivals)


def overlap(spans):
    return any(first.overlaps(second) for first, second in pairwise(sorted(spans)))


@given(predictions())
def test_more_caution_only_ever_takes_spans_away(prediction):
    shown = [prediction.at_caution(level) for level in CAUTION_LEVELS]
    assert prediction.at_caution(0) == prediction.spans
    assert all(set(more) >= set(fewer) for more, fewer in pairwise(shown))
    assert not overlap(shown[0])


@given(predictions())
def test_runners_up_are_legal_and_differ_from_each_other(prediction):
    readings = [reading.spans for reading in prediction.runners_up()]
    assert not any(map(overlap, readings))
    assert len({tuple(spans) for spans in [prediction.spans, *readings]}) == len(readings) + 1


def test_runners_up_split_relabel_and_drop_a_span_in_order_of_their_chance():
    halves = [Span(0, 8, "LOC", 0.25), Span(9, 14, "ORG", 0.2)]
    found = Prediction([Span(0, 14, "ORG", 0.3)], [*halves, Span(0, 14, "MISC", 0.1)])
    assert [(r.spans, r.confidence) for r in found.runners_up()] == [
        (halves, 0.25),
        ([], pytest.approx(0.15)),
        ([Span(0, 14, "MISC")], 0.1),
    ]
