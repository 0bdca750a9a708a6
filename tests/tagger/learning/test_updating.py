from copy import deepcopy

import pytest
import torch

import tagger
from tagger.learning import updating
from tagger.learning.updating import update
from tagger.text.spans import Span
from tests.support import corpus, marked

GOLD = corpus(60)
NEWS = [marked(f"We flew to [Zanzibar|LOC] on day {day}") for day in range(5)]


@pytest.fixture(scope="module", params=["quick", "features"])
def last(request, encoder):
    return tagger.train(GOLD, request.param, encoder=encoder, device="cpu")


def test_a_round_learns_what_is_new_and_leaves_the_last_model_as_it_was(last):
    before = deepcopy(last.network.state_dict())
    model = update(last, GOLD + NEWS)
    assert model.tag(["We flew to Zanzibar on day 9"]) == [[Span(11, 19, "LOC")]]
    assert model.tag([s.text for s in GOLD]) == [s.spans for s in GOLD]
    torch.testing.assert_close(last.network.state_dict(), before, rtol=0, atol=0)


def test_a_round_on_a_small_part_of_the_gold_moves_the_model_less(last, monkeypatch):
    def moved(trust):
        monkeypatch.setattr(updating, "_TRUST_PER_SHARE", trust)
        return update(last, GOLD + NEWS).network.crf.transitions - last.network.crf.transitions

    torch.testing.assert_close(moved(0.25), moved(1) / 4)


def test_a_corrected_answer_replaces_the_wrong_one(last):
    wrong = update(last, [*GOLD, marked("We flew to [Zanzibar|PER] by day")])
    right = update(wrong, [*GOLD, marked("We flew to [Zanzibar|LOC] by day")])
    assert [m.tag(["We flew to Zanzibar by day"])[0][0].label for m in (wrong, right)] == [
        "PER",
        "LOC",
    ]


def test_features_outside_the_sample_keep_their_weights(last, monkeypatch, tmp_path):
    monkeypatch.setattr(updating, "_OLD_SENTENCES", 1)
    update(last, GOLD + NEWS[:1]).save(tmp_path)
    before, after = last.network, tagger.load(tmp_path, "cpu").network
    places = torch.searchsorted(after.features.vocabulary, before.features.vocabulary)
    assert torch.equal(after.features.vocabulary[places], before.features.vocabulary)
    same = (after.features.weight[places + 1] == before.features.weight[1:]).all(1)
    assert 0.3 < same.float().mean() < 1


@pytest.mark.parametrize(
    "gold",
    [GOLD[1:], GOLD + corpus(31, first=100), [*GOLD, marked("[IBM|ORG] grew")]],
    ids=["a sentence has left", "grown by half", "a new label"],
)
def test_some_changes_need_training_afresh(last, gold):
    assert update(last, gold) is None
