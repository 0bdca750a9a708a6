import random
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from seqeval.metrics import f1_score

from tagger.scoring.agreement import Agreement
from tagger.scoring.consensus import Consensus
from tagger.text.documents import Sentence
from tagger.text.schemes import bio_tags, spans_to_bio
from tagger.text.spans import Span
from tests.support import corpus

PEOPLE, LABELS = "abcd", ["PER", "LOC"]


def crowd(seed):
    """Two to four people a sentence, each of whom drops and relabels some spans."""
    dice, sentences = random.Random(seed), corpus(60)
    for sentence in sentences:
        sentence.answers = {
            person: [
                Span(s.start, s.end, dice.choice([s.label] * 3 + LABELS))
                for s in sentence.spans
                if dice.random() < 0.8
            ]
            for person in dice.sample(PEOPLE, dice.randint(2, 4))
        }
    return sentences


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_match_independent_libraries(seed):
    agreement, tagged = Agreement(), []
    for sentence in crowd(seed):
        agreement.add(sentence.answers, tokens := sentence.token_ranges())
        tagged.append({p: spans_to_bio(spans, tokens) for p, spans in sentence.answers.items()})
    number = bio_tags(LABELS).index
    table = [
        [
            number(tag) if p in one else np.nan
            for one in tagged
            for tag in one.get(p, next(iter(one.values())))
        ]
        for p in PEOPLE
    ]
    assert agreement.alpha == pytest.approx(
        krippendorff.alpha(table, level_of_measurement="nominal")
    )
    for pair in combinations(PEOPLE, 2):
        both = ([one[person] for one in tagged if set(pair) <= one.keys()] for person in pair)
        assert agreement.pairs[pair].f1 == pytest.approx(f1_score(*both))


def test_a_phrase_that_everyone_here_missed_is_proposed_from_elsewhere():
    oslo = [Span(0, 4, "LOC")]
    elsewhere = [Sentence(f"Oslo {n}", answers={"a": oslo, "b": oslo}) for n in range(5)]
    here = Sentence("Oslo and Ada", answers={"a": [Span(9, 12, "PER")], "b": []})
    assert Consensus.learned_from([*elsewhere, here]).propose(here) == [*oslo, Span(9, 12, "PER")]
    assert Consensus().propose(here) == [Span(9, 12, "PER")]
