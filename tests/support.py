"""Small data and a small encoder that the tests make for themselves."""

import os
import random
import re
import string
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.corpora import as_text, documents_in
from benchmarks.servers import find_program, free_port
from tagger.models.recipes import RECIPES
from tagger.text.documents import Sentence
from tagger.text.spans import Span
from tagger.text.tasks import token_labels

__all__ = ["as_text", "documents_in", "free_port"]  # shared with the benchmarks

ROOT = Path(__file__).parents[1]

_PARTS = {
    "en": (
        ["Ada Byron", "Omar", "Mei Chen", "Ivan", "Lucia Rossi", "Tom", "Nadia", "Kofi Boateng"],
        ["Paris", "New York", "Lagos", "Oslo", "Lima", "Cape Town", "Kyoto", "Quito"],
        [
            "[{0}|PER] moved to [{1}|LOC] after {2} years.",
            "In [{1}|LOC] we met [{0}|PER] and {2} of the others.",
            "The {2} letters from [{0}|PER] never reached [{1}|LOC].",
        ],
    ),
    "zh": (
        ["张伟", "李娜", "王小明", "刘洋", "陈静", "赵子涵", "孙磊", "周敏"],
        ["北京", "上海", "哈尔滨", "成都", "西安", "杭州", "昆明", "拉萨"],
        [
            "[{0}|PER]在[{1}|LOC]住了{2}年。",
            "我们在[{1}|LOC]见到了[{0}|PER]和{2}位同事。",
            "这{2}封信是[{0}|PER]从[{1}|LOC]寄来的。",
        ],
    ),
}


def marked(markup):
    """A sentence from text such as "[Ada|PER] left"."""
    text, spans = "", []
    for plain, phrase, label in re.findall(r"([^\[]+)|\[([^|]+)\|([^]]+)]", markup):
        if label:
            spans.append(Span(len(text), len(text) + len(phrase), label))
        text += plain or phrase
    return Sentence(text, spans)


def corpus(size, language="en", first=0):
    """Distinct labelled sentences that any tagger can learn."""
    people, places, patterns = _PARTS[language]
    pick = random.Random(first).choice
    numbers = range(first + 2, first + size + 2)
    return [marked(pick(patterns).format(pick(people), pick(places), n)) for n in numbers]


def tagged(sentences):
    """The same sentences with a tag on every token."""

    def with_tags(sentence):
        tokens = sentence.token_ranges()
        pairs = zip(tokens, token_labels(sentence.spans, tokens), strict=True)
        spans = [Span(*token, span.label if span else "WORD") for token, span in pairs]
        return Sentence(sentence.text, spans, tokens=tokens, task="tags")

    return [*map(with_tags, sentences)]


def quickened(name):
    """A recipe with few enough steps for a test."""
    recipe = RECIPES[name]
    few = {"min_steps": 80, "max_steps": 80}
    # The tests' encoder is random, so it has everything to learn.
    tuning = recipe.fine_tuning and replace(recipe.fine_tuning, encoder_learning_rate=5e-3)
    return replace(recipe, schedule=replace(recipe.schedule, **few), fine_tuning=tuning)


def as_jsonl(sentences):
    return as_text(sentences)


def sentences_in(content, name="file", **options):
    return [s for document in documents_in(content, name, **options) for s in document.sentences]


def phrases(sentence):
    return [(sentence.text[span.start : span.end], span.label) for span in sentence.spans]


def build_encoder(folder):
    """A tiny BERT with random weights, that spells words out and sees 64 pieces at a time."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = sorted(set(string.ascii_letters + string.digits + str(_PARTS)) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=68,
    )
    BertModel(config).save_pretrained(folder)
    return folder


def public_file(name):
    """A public corpus. They are not part of the project, so their tests skip without them."""
    path = Path(os.environ.get("SPANLOOP_CORPORA", ROOT.parent / "shared" / "corpora")) / name
    if not path.exists():
        pytest.skip(f"{name} is not here; set SPANLOOP_CORPORA")
    return path


def program(*names):
    """A program that the tests drive. Under CI, its absence is a failure."""
    if found := find_program(*names):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
