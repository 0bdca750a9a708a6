import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from tagger.scoring.bootstrap import is_clearly_worse
from tagger.scoring.scores import Counts, score
from tagger.text.documents import Sentence
from tagger.text.schemes import parse_tag, tags_to_spans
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
    assert is_clearly_worse(gold, challenger, perfect) is worse
    assert not is_clearly_worse(gold, perfect, challenger)
