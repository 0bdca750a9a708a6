from dataclasses import replace

import pytest
import torch

import tagger
from tagger.errors import TaggerError
from tagger.scoring.scores import score
from tagger.text.documents import Sentence
from tests.support import corpus, marked


def f1(model, gold):
    return score(gold, model.tag([sentence.text for sentence in gold])).overall.f1


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("recipe", ["quick", "features"])
def test_each_recipe_learns(recipe, language, encoder):
    model = tagger.train(corpus(60, language), recipe, encoder=encoder)
    assert model.language == language
    assert f1(model, corpus(30, language, first=500)) > 0.95


def test_the_same_seed_gives_the_same_model(encoder):
    first, second = (
        tagger.train(corpus(20), encoder=encoder, seed=3, device="cpu").network.state_dict()
        for _ in range(2)
    )
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_one_sentence_is_enough_to_train_on(encoder):
    sentence = marked("[Ada|PER] left")
    assert f1(tagger.train([sentence], encoder=encoder), [sentence]) == 1


def test_a_model_trained_on_a_digit_a_token_tags_raw_text():
    gold = [marked(f"他在[{year}年|DATE]来到这里") for year in range(1990, 2010)]
    spelled = [replace(s, tokens=[(i, i + 1) for i in range(len(s.text))]) for s in gold]
    assert f1(tagger.train(spelled, "features"), [marked("他在[2021年|DATE]来到这里")]) == 1


def test_sentences_from_before_a_label_do_not_teach_that_it_never_occurs():
    early = [
        replace(s, spans=[x for x in s.spans if x.label == "PER"], known_labels=frozenset({"PER"}))
        for s in corpus(200)
    ]
    model = tagger.train(early + corpus(20, first=300), "features")
    assert f1(model, corpus(30, first=500)) > 0.9


@pytest.mark.parametrize("sentences", [[], [Sentence("a")], [marked("no entities")]])
def test_nothing_to_learn_from_is_a_clear_error(sentences):
    with pytest.raises(TaggerError, match="no entities to learn from"):
        tagger.train(sentences)


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="there is no GPU")
def test_a_model_trained_on_a_gpu_loads_on_a_cpu(encoder, tmp_path):
    model = tagger.train(corpus(60), encoder=encoder)
    assert model.device.type != "cpu"
    model.save(tmp_path)
    assert f1(tagger.load(tmp_path, "cpu"), corpus(30, first=500)) > 0.95
