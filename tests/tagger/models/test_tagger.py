import json
from itertools import product

import numpy as np
import pytest
import torch

import tagger
from tagger.errors import TaggerError
from tagger.models.card import model_card
from tagger.models.encoder import load_encoder
from tagger.models.hub import encoder_for
from tagger.text.documents import Sentence
from tagger.text.schemes import bio_tags, parse_tag, tags_to_spans
from tagger.text.spans import Span
from tagger.text.tokens import tokenize
from tests.support import corpus

TEXTS = [sentence.text for sentence in corpus(6, first=500)]


@pytest.fixture(scope="module")
def model(encoder):
    return tagger.train(corpus(40), encoder=encoder, device="cpu")


def test_a_saved_model_tags_as_it_did(model, tmp_path):
    model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "config.json",
        "model",
        "model.safetensors",
    ]
    assert tagger.load(tmp_path / "model").tag(TEXTS) == model.tag(TEXTS)


def test_a_model_does_not_replace_other_files(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TaggerError, match="something other than a model"):
        model.save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_model_replaces_its_card_only_if_nobody_has_written_in_it(model, tmp_path):
    model.save(tmp_path)
    card = model_card(tmp_path, "News", None, "")
    for edited in (card.replace("News", "Our news"), card + "Our notes\n", "Our notes"):
        (tmp_path / "README.md").write_text(edited)
        with pytest.raises(TaggerError, match="has been edited"):
            model.save(tmp_path)
    (tmp_path / "README.md").write_text(card)
    model.save(tmp_path)
    assert not (tmp_path / "README.md").exists()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "cut", "is damaged"),
        ("config.json", "{", "is damaged"),
        ("config.json", json.dumps({"format_version": 99}), "needs a newer Spanloop"),
    ],
)
def test_a_model_that_cannot_be_loaded_says_why(model, tmp_path, file, content, message):
    model.save(tmp_path)
    (tmp_path / file).write_text(content)
    with pytest.raises(TaggerError, match=message):
        tagger.load(tmp_path)


def test_a_batch_tags_like_its_texts_one_by_one(model):
    texts = [*TEXTS, "", " ", "\u200b", "[SEP] Omar"]
    assert model.tag(texts) == [model.tag([text])[0] for text in texts]
    assert model.tag([]) == []


def test_a_long_text_is_tagged_to_its_end(model):
    text = " ".join(["Omar moved to Oslo after 3 years."] * 700)
    (spans,) = model.tag([text])
    assert text[spans[-1].start :] == "Oslo after 3 years."


def test_suggestions_keep_to_the_tokens_that_a_sentence_came_with(model):
    sentence = Sentence("Omar moved to Oslo.", tokens=[(0, 4), (5, 10), (11, 13), (14, 19)])
    assert model.predict([sentence])[0].spans[-1] == Span(14, 19, "LOC")


@torch.no_grad()
def test_a_confidence_is_the_chance_of_exactly_that_span(model):
    text, tags = "Mei Byron New Tom", bio_tags(model.labels)
    inputs = model.inputs([Sentence(text)]).encode()
    emissions = model.network(inputs.batch(np.array([0]), model.device))
    crf = model.network.crf
    steps = crf.transitions.masked_fill(torch.from_numpy(~crf.allowed), -torch.inf)
    paths = list(product(range(len(tags)), repeat=4))
    scores = [emissions[range(4), p].sum() + steps[(5, *p), (*p, 6)].sum() for p in paths]
    chances = torch.stack(scores).softmax(0)
    readings = [tags_to_spans((parse_tag(tags[t]) for t in p), tokenize(text)) for p in paths]
    (prediction,) = model.predict([Sentence(text)])
    chance_of = {
        span: chances[[span in spans for spans in readings]].sum().item()
        for span in {span for spans in readings for span in spans}
    }
    assert set(prediction.spans) >= set(readings[chances.argmax()])
    listed = prediction.spans + prediction.rivals
    assert prediction.rivals
    assert set(listed) == {*prediction.spans, *(s for s, p in chance_of.items() if p >= 0.01)}
    for span in listed:
        assert span.confidence == pytest.approx(model.calibration.apply(chance_of[span]), abs=1e-3)


def test_every_token_gets_the_vector_of_its_own_pieces(encoder):
    text = "a \u200b b " * 100
    (vectors,) = load_encoder(encoder, torch.device("cpu")).encode([Sentence(text)])
    assert vectors.abs().sum(1).bool().tolist() == [True, False, True] * 100


@pytest.mark.parametrize(
    ("language", "name"),
    [("en", "/roberta-base"), ("zh-Hans", "chinese"), ("da", "xlm-roberta-base")],
)
def test_the_encoder_follows_the_language(language, name):
    assert encoder_for(language).endswith(name)
