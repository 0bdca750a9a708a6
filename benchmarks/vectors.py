"""Encoder vectors are kept between runs, because computing them takes most of the time."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import corpora
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.hub import encoder_for
from tagger.models.recipes import recipe_named
from tagger.models.vector_cache import vector_cache
from tagger.text.documents import Sentence

FOLDER = Path(os.environ.get("SPANLOOP_CACHE_DIR") or user_cache_path("spanloop-benchmarks"))

vector_cache.keep_in(FOLDER)


def encode_ahead(sentences, corpus, recipe="quick"):
    """As in the app, where a sentence has been encoded before anyone labels it."""
    chosen = recipe_named(recipe)
    name = encoder_for(corpora.language(corpus), chosen)
    encoder = load_encoder(name, choose_device(), chosen.encoder_depth)
    encoder.encode([Sentence(sentence.text) for sentence in sentences])
