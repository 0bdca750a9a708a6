import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import tagger
from tagger.errors import TaggerError
from tagger.learning import self_training
from tagger.learning.targets import possible_tags
from tagger.models.encoder import load_encoder
from tagger.models.network import Network
from tagger.scoring.calibration import calibration_error
from tagger.scoring.scores import score
from tagger.text.documents import Sentence
from tagger.text.schemes import bio_tags
from tests.support import corpus, marked


def f1(model, gold):
    return score(gold, model.tag([sentence.text for sentence in gold])).overall.f1


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("recipe", ["quick", "compact", "features"])
def test_each_recipe_learns(recipe, language, encoder):
    # Numbers of the test's length: a random encoder's vectors change with every position.
    model = tagger.train(corpus(60, language, first=100), recipe, encoder=encoder)
    assert model.language == language
    assert f1(model, corpus(30, language, first=500)) > 0.95


def test_a_thorough_model_carries_its_tuned_encoder(encoder, tmp_path):
    original = Path(shutil.copytree(encoder, tmp_path / "original"))
    gold = [replace(s, context=("Before it.", "After it.")) for s in corpus(60)]
    model = tagger.train(gold, "thorough", encoder=str(original))
    pretrained = load_encoder(str(original), model.device).model.state_dict()
    name = "encoder.layer.0.output.dense.weight"
    assert not torch.equal(
        model.encoder.model.state_dict()[name].to(pretrained[name]), pretrained[name]
    )
    model.save(tmp_path / "model")
    shutil.rmtree(original)
    tagger.load(tmp_path / "model").save(tmp_path / "copy")
    shutil.rmtree(tmp_path / "model")
    assert f1(tagger.load(tmp_path / "copy"), corpus(30, first=500)) > 0.95


def test_training_and_tagging_go_on_when_a_batch_runs_out_of_memory(encoder, monkeypatch):
    real = Network.forward

    def forward(network, batch, *random):
        if len(batch.offsets) > 12:
            raise torch.OutOfMemoryError
        return real(network, batch, *random)

    monkeypatch.setattr(Network, "forward", forward)
    assert f1(tagger.train(corpus(60), encoder=encoder), corpus(30, first=500)) > 0.95


def test_forty_labels_an_empty_text_and_a_very_long_one_train(encoder):
    gold = [marked(f"a [w{number}|L{number}] b") for number in range(40)]
    long = marked("a b c d " * 1250 + "[w0|L0]")
    model = tagger.train([*gold, Sentence("", []), long], encoder=encoder)
    assert f1(model, [*gold, long]) > 0.9


def test_dictionary_matches_teach_only_themselves():
    matches = [
        replace(s, spans=[x for x in s.spans if x.label == "LOC"], known_labels=frozenset())
        for s in corpus(200)
    ]
    model = tagger.train(matches + corpus(12, first=300), "features")
    assert f1(model, corpus(30, first=500)) > 0.9


def test_a_partial_answer_leaves_open_only_what_it_does_not_know():
    sentence = replace(marked("[Ada|PER] b c"), known_labels=frozenset({"PER"}))
    model = tagger.train(
        [Sentence("a b", [tagger.Span(0, 1, "LOC"), tagger.Span(2, 3, "PER")])], "features"
    )
    possible = possible_tags(model.inputs([sentence]), model)
    tags = np.array(bio_tags(["LOC", "PER"]))
    assert [tags[row].tolist() for row in possible] == [
        ["B-PER"],
        ["O", "B-LOC"],
        ["O", "B-LOC", "I-LOC"],
    ]


def test_confidence_falls_where_the_labels_are_partly_noise():
    dice = random.Random(0)
    noisy = [
        replace(s, spans=[replace(x, label=dice.choices("AB", [7, 3])[0]) for x in s.spans])
        for s in corpus(900)
    ]
    found = tagger.train(noisy[:400], "features").tag([sentence.text for sentence in noisy[400:]])
    assert calibration_error(noisy[400:], found) < 0.08


@pytest.mark.parametrize(("most", "used"), [(300, True), (10, False)])
def test_unlabelled_sentences_teach_while_labels_are_few(encoder, monkeypatch, most, used):
    monkeypatch.setattr(self_training, "PAYS_UP_TO", most)
    pile = [Sentence(sentence.text) for sentence in corpus(80, first=100)]
    alone, helped = (
        tagger.train(corpus(20) + more, encoder=encoder, device="cpu") for more in ([], pile)
    )
    assert torch.equal(alone.network.skip.weight, helped.network.skip.weight) != used
    assert f1(helped, corpus(30, first=500)) > 0.9
    assert not helped.network.features.weight[0].any()


def test_the_same_seed_gives_the_same_model_though_another_thread_trains(encoder):
    def weights(seed):
        return tagger.train(
            corpus(20), encoder=encoder, seed=seed, device="cpu"
        ).network.state_dict()

    with ThreadPoolExecutor() as threads:
        first, second, other = threads.map(weights, [3, 3, 4])
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert not torch.equal(first["skip.weight"], other["skip.weight"])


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
@pytest.mark.parametrize("recipe", ["quick", "thorough"])
def test_a_model_trained_on_a_gpu_tags_there_and_on_a_cpu(recipe, encoder, tmp_path):
    model = tagger.train(corpus(60), recipe, encoder=encoder)
    assert model.device.type != "cpu"
    assert f1(model, corpus(3000, first=500)) > 0.95
    model.save(tmp_path)
    assert f1(tagger.load(tmp_path, "cpu"), corpus(30, first=500)) > 0.95
