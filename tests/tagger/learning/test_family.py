"""Every recipe, through the same few calls."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import tagger
from tagger.crf.constraints import bio_transitions
from tagger.errors import TaggerError
from tagger.learning.comparing import measure
from tagger.learning.updating import update
from tagger.models.recipes import RECIPES
from tagger.scoring.scores import score
from tagger.text.documents import Sentence
from tagger.text.lexicon import Entry, Lexicon, parse_entry
from tagger.text.spans import Span
from tests.support import corpus, marked, phrases, quickened, tagged

LEARNED = [name for name in RECIPES if name != "rules"]


def f1(model, gold):
    return score(gold, [one.spans for one in model.predict(gold)]).overall.f1


def found(model, text):
    return phrases(Sentence(text, model.tag([text])[0]))


@pytest.mark.parametrize("name", LEARNED)
def test_a_recipe_learns_is_saved_whole_and_tags_a_batch_as_one_by_one(name, encoder, tmp_path):
    gold, test = (corpus(n, first=n) + corpus(n, "zh", first=n) for n in (40, 10))
    model = tagger.train([*gold, Sentence("", [])], quickened(name), encoder=encoder)
    # bert-crf has only the tests' random encoder to go by.
    assert f1(model, test) > (0.3 if name == "bert-crf" else 0.85)
    model.save(tmp_path / "model")
    loaded, texts = tagger.load(tmp_path / "model"), ["", "\0", *(one.text for one in test)]
    assert loaded.recipe.name == name
    alone = [span for text in texts for span in loaded.tag([text])[0]]
    together = [span for spans in model.tag(texts) for span in spans]
    assert alone == together
    assert [s.confidence for s in alone] == pytest.approx(
        [s.confidence for s in together], abs=0.05
    )


@pytest.mark.parametrize("name", ["memm", "crf", "bilstm-crf", "lattice-lstm-crf"])
def test_a_round_teaches_a_new_name(name):
    gold = corpus(80)
    new = [marked(f"Number {n} was [Zed|LOC] then.") for n in range(5)]
    model = update(tagger.train(gold, quickened(name)), gold + new, 85)
    assert found(model, "Number 9 was Zed then.") == [("Zed", "LOC")]


@pytest.mark.parametrize("name", ["dictionary", "hmm", "memm", "crf", "bilstm", "quick"])
def test_token_tags_cover_every_token(name, encoder, tmp_path):
    tagger.train(tagged(corpus(40)), quickened(name), encoder=encoder).save(tmp_path / "model")
    model, test = tagger.load(tmp_path / "model"), tagged(corpus(10, first=500))
    assert f1(model, test) > 0.85
    assert [word for word, _ in found(model, "Unheard-of words, too")] == [
        "Unheard", "-", "of", "words", ",", "too",
    ]  # fmt: skip


def test_rules_need_no_labels(tmp_path):
    lines = {"/[A-Z]+-\\d+/": "TICKET", "北京": "LOC"}
    lexicon = Lexicon(parse_entry(*line) for line in lines.items())
    tagger.train([], "rules", lexicon=lexicon).save(tmp_path / "model")
    assert found(tagger.load(tmp_path / "model"), "AB-12在北京") == [
        ("AB-12", "TICKET"),
        ("北京", "LOC"),
    ]
    with pytest.raises(TaggerError, match="no rules"):
        tagger.train(corpus(5), "rules")


@pytest.mark.parametrize("name", ["hmm", "features", "crf", "bilstm-crf"])
def test_a_dictionary_as_features_tells_apart_words_never_seen(name):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefgh"), 7)) for _ in range(160)]
    gold = [marked(f"see [{w}|DRUG] now" if n % 2 else f"see {w} now") for n, w in enumerate(words)]
    lexicon = Lexicon(Entry(word, "listed") for word in words[1::2])
    assert f1(tagger.train(gold[:120], name, lexicon=lexicon), gold[120:]) > 0.85
    assert f1(tagger.train(gold[:120], quickened(name)), gold[120:]) < 0.8


def test_word_vectors_tell_apart_words_never_seen(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefgh"), 7)) for _ in range(160)]
    gold = [marked(f"see [{w}|DRUG] now" if n % 2 else f"see {w} now") for n, w in enumerate(words)]
    rows = (f"{word} {n % 2} {random.random():.2f}\n" for n, word in enumerate(words))
    (path := tmp_path / "vectors.txt").write_text("".join(rows))
    tagger.train(gold[:120], quickened("bilstm-crf"), vectors=path).save(tmp_path / "model")
    path.unlink()
    assert f1(tagger.load(tmp_path / "model"), gold[120:]) > 0.9


def test_vectors_derived_from_an_encoder_need_it_no_more(encoder, tmp_path):
    recipe = quickened("lattice-lstm-crf")
    tagger.train(corpus(40, "zh"), recipe, vectors="encoder", encoder=encoder).save(tmp_path / "m")
    model = tagger.load(tmp_path / "m")
    assert model.encoder is None
    assert f1(model, corpus(10, "zh", first=500)) > 0.85


def test_without_its_mask_the_crf_learns_that_inside_follows_a_beginning():
    pick = random.Random(0).choice

    def name():
        first, label = pick([("Ada", "PER"), ("Port", "LOC"), ("Lee", "PER")])
        return f"[{first}{pick(['', ' Lee', ' Jordan', ' Lee Jordan'])}|{label}]"

    gold = [marked(f"{name()} and {name()} in {name()}") for _ in range(250)]
    # It sees no neighbours, so only transitions can tell what Lee and Jordan are.
    model = tagger.train(gold[:200], replace(RECIPES["crf"], masked=False, features="word classes"))
    whys = [model.explain(sentence) for sentence in gold[200:]]
    why = whys[0]
    names = [*why.tags, "START", "END"]
    step = {
        (before, after): why.transitions[row][column]
        for row, before in enumerate(names)
        for column, after in enumerate(names)
    }
    for own, other in (("PER", "LOC"), ("LOC", "PER")):
        illegal = [step[tag, f"I-{own}"] for tag in ("O", "START", f"B-{other}", f"I-{other}")]
        assert -np.inf < max(illegal) < 0 < step[f"B-{own}", f"I-{own}"]

    def illegal_steps(paths):
        return sum(
            not bio_transitions(why.tags)[a, b] for p in paths for a, b in pairwise([-2, *p])
        )

    assert illegal_steps(w.path for w in whys) == 0
    assert illegal_steps(w.greedy for w in whys) > 5


def test_an_explanation_agrees_with_the_spans():
    model = tagger.train(corpus(40), "crf")
    why = model.explain("Ada Byron moved to Oslo")
    assert why.tokens == ["Ada", "Byron", "moved", "to", "Oslo"]
    assert [why.tags[tag] for tag in why.path] == ["B-PER", "I-PER", "O", "O", "B-LOC"]
    assert np.sum(why.marginals, 1) == pytest.approx(1, abs=1e-4)
    assert why.transitions[why.tags.index("O")][why.tags.index("I-PER")] is None
    assert model.explain(" ").tokens == []


def test_a_model_with_other_labels_gives_a_head_start():
    def renamed(sentence):
        names = {"PER": "author", "LOC": "town"}
        return replace(
            sentence, spans=[Span(s.start, s.end, names[s.label]) for s in sentence.spans]
        )

    first = tagger.train(corpus(100), "features")
    few, test = [*map(renamed, corpus(2, first=300))], [*map(renamed, corpus(30, first=500))]
    started = tagger.train(few, start=first)
    assert (started.recipe.name, started.labels) == ("features", ["author", "town"])
    assert f1(started, test) > 0.9 > 0.8 > f1(tagger.train(few, "features"), test)
    with pytest.raises(TaggerError, match="cannot start from a features model"):
        tagger.train(few, "bilstm-crf", start=first)


def test_a_comparison_outlives_a_recipe_that_fails():
    training, test = corpus(40), corpus(20, first=500)
    failed, counted = (measure(RECIPES[name], training, test) for name in ("rules", "hmm"))
    assert "no rules" in str(failed.failure)
    assert counted.interval[0] <= counted.f1 == f1(tagger.train(training, "hmm"), test)
    assert min(counted.training_seconds, counted.sentences_a_second, counted.megabytes) > 0
