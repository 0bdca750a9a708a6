import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from tagger.scoring.bootstrap import (
    chance_of_being_worse,
    f1_interval,
    label_intervals,
    sentence_counts,
)
from tagger.scoring.calibration import Calibration, calibration_error
from tagger.scoring.mistakes import mistakes
from tagger.scoring.scores import Counts, score
from tagger.text.documents import Sentence
from tagger.text.schemes import parse_tag, tags_to_spans
from tagger.text.spans import Span
from tests.support import corpus, marked, public_file

TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


def spans_of(tags):
    return tags_to_spans(map(parse_tag, tags), [(i, i + 1) for i in range(len(tags))])


def score_tags(gold, predicted):
    return score([Sentence("", spans_of(tags)) for tags in gold], map(spans_of, predicted))


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1), max_size=5))
def test_scores_agree_with_seqeval(sentences):
    gold = [["B-A"]] + [[pair[0] for pair in pairs] for pairs in sentences]
    predicted = [["B-B"]] + [[pair[1] for pair in pairs] for pairs in sentences]
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0)
    scores = score_tags(gold, predicted)
    for name, counts in (scores.labels | {"micro avg": scores.overall}).items():
        ours = (counts.precision, counts.recall, counts.f1, counts.gold)
        assert ours == pytest.approx(tuple(expected[name].values()))


def test_scores_agree_with_the_report_of_conlleval():
    blocks = public_file("conlleval/output.txt").read_text().strip().split("\n\n")
    rows = [[line.split() for line in block.splitlines()] for block in blocks]
    scores = score_tags(*([[row[column] for row in block] for block in rows] for column in (2, 3)))
    assert scores.overall == Counts(correct=371, found=539, gold=459)
    report = public_file("conlleval/result.txt").read_text()
    expected = re.findall(r"(\w+): precision: +(\S+)%; recall: +(\S+)%; FB1: +(\S+)", report)
    assert expected == [
        (label, *(f"{100 * share:.2f}" for share in (counts.precision, counts.recall, counts.f1)))
        for label, counts in scores.labels.items()
    ]


def test_a_sentence_scores_only_the_labels_that_it_knew():
    gold = marked("[Ada|PER] in Oslo")
    gold.known_labels = frozenset({"PER"})
    assert score([gold], [marked("[Ada|PER] in [Oslo|LOC]").spans]).overall.f1 == 1


@pytest.mark.parametrize(("missed", "worse"), [(0, False), (1, False), (15, True)])
def test_only_a_difference_beyond_chance_is_clearly_worse(missed, worse):
    gold = corpus(50)
    perfect = [sentence.spans for sentence in gold]
    challenger = [[]] * missed + perfect[missed:]
    counts = [sentence_counts(gold, predicted) for predicted in (challenger, perfect)]
    assert (chance_of_being_worse(*counts) >= 0.95) is worse
    assert chance_of_being_worse(*reversed(counts)) == 0


def test_an_interval_holds_the_true_f1_about_95_times_in_100():
    random = np.random.default_rng(0)
    samples = (np.column_stack([random.random(150) < 0.7, [2] * 150]) for _ in range(300))
    assert 0.9 < np.mean([low <= 0.7 <= high for low, high in map(f1_interval, samples)]) < 0.99


def test_each_label_has_an_interval_of_its_own():
    gold = corpus(40)
    predicted = [
        s.spans if n % 2 else [x for x in s.spans if x.label == "PER"] for n, s in enumerate(gold)
    ]
    intervals = label_intervals(gold, predicted)
    assert intervals["PER"] == (1, 1)
    assert 0.45 < intervals["LOC"][0] < 2 / 3 < intervals["LOC"][1] < 0.85


@given(st.lists(st.tuples(TAG, TAG), max_size=12))
def test_mistakes_name_every_wrong_and_every_missed_span_once(pairs):
    truth, guess = (set(spans_of([pair[side] for pair in pairs])) for side in (0, 1))
    listed = list(mistakes(truth, guess))
    assert sorted(wanted for wanted, _ in listed if wanted) == sorted(truth - guess)
    assert sorted(found for _, found in listed if found) == sorted(guess - truth)
    assert all(wanted.overlaps(found) for wanted, found in listed if wanted and found)


@pytest.mark.parametrize(("confidence", "error"), [(0.7, 0), (0.95, 0.25)])
def test_calibration_error_is_the_gap_between_confidence_and_being_right(confidence, error):
    gold = [marked("[a|A]")] * 7 + [marked("a")] * 3
    assert calibration_error(gold, [[Span(0, 1, "A", confidence)]] * 10) == pytest.approx(error)


def test_calibration_recovers_the_line_between_stated_and_true_odds():
    random = np.random.default_rng(0)
    odds = random.normal(2, 3, 20_000)
    right = random.random(len(odds)) < 1 / (1 + np.exp(1 - 0.8 * odds))
    fitted = Calibration.fitted_to(np.column_stack([1 / (1 + np.exp(-odds)), right]))
    assert (fitted.slope, fitted.shift) == pytest.approx((0.8, -1), abs=0.06)


@pytest.mark.parametrize(
    "judged", [[], [(1.0, 1)] * 500, [(1.0, 0)] * 500, [(0.0, 1), (1.0, 0)] * 99]
)
def test_calibration_keeps_its_order_whatever_it_is_fitted_to(judged):
    fitted = Calibration.fitted_to(np.array(judged, dtype=float).reshape(-1, 2))
    assert 0 <= fitted.apply(0.2) < fitted.apply(0.9) <= 1
