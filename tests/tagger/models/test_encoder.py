from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, BertTokenizer

from tagger.models import devices
from tagger.models import encoder as encoder_module
from tagger.models.devices import in_parts
from tagger.models.encoder import Encoder, load_encoder
from tagger.models.pieces import Cutter
from tagger.models.vector_cache import VectorCache
from tagger.text.documents import Sentence
from tests.support import corpus

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def tokenizer(encoder):
    return AutoTokenizer.from_pretrained(encoder)


def kept_text(tokenizer, sentence, max_pieces=512):
    (pieces,) = Cutter(tokenizer, max_pieces).cut([sentence])
    assert all(len(window.ids) <= max_pieces for window in pieces.windows)
    ids = [piece for window in pieces.windows for piece in window.ids[window.kept]]
    return "".join(tokenizer.convert_ids_to_tokens(ids)).replace("##", "")


words = st.lists(st.text("abc", min_size=1, max_size=9), max_size=40).map(" ".join)


@given(words, words, words, st.integers(20, 70))
def test_windows_fit_and_keep_each_piece_of_the_sentence_once(tokenizer, text, before, after, size):
    sentence = Sentence(text, context=(before, after))
    assert kept_text(tokenizer, sentence, size) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "read"), [("PARIS and the USA", "ParisandtheUSA"), ("EU BANS IT", "EuBansIt")]
)
def test_words_in_capitals_are_read_as_names_are_written(tokenizer, text, read):
    assert kept_text(tokenizer, Sentence(text)) == read


def test_an_encoder_that_knows_no_capitals_reads_lower_case():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ibm"]
    tokenizer = BertTokenizer({p: n for n, p in enumerate(pieces)}, do_lower_case=False)
    assert kept_text(tokenizer, Sentence("IBM")) == "ibm"


def test_context_changes_the_vectors_and_is_cached_apart(encoder):
    loaded = load_encoder(encoder, CPU)
    alone, within = loaded.encode([Sentence("a b"), Sentence("a b", context=("c", "d"))])
    assert alone.shape == within.shape
    assert not torch.equal(alone, within)


def test_a_sentence_is_encoded_once(encoder, monkeypatch):
    loaded, sentences = load_encoder(encoder, CPU), corpus(5, first=7000)
    first = loaded.encode(sentences)
    monkeypatch.setattr(Encoder, "_run", None)
    torch.testing.assert_close(loaded.encode(sentences), first, rtol=0, atol=0)


def test_the_cache_keeps_to_its_cap_and_to_what_was_used_last(tmp_path):
    cache = VectorCache(max_bytes=2**20)
    cache.keep_in(tmp_path)
    for number in range(100):
        cache.put(bytes([number]), bytes(50_000))
        list(cache.get([b"\0"]))
    reopened = VectorCache()
    reopened.keep_in(tmp_path)
    held = [key[0] for key, _ in reopened.get(bytes([number]) for number in range(100))]
    assert 10 < len(held) <= 2**20 // 50_000
    assert held == [0, *range(101 - len(held), 100)]


def test_a_batch_that_runs_out_of_memory_is_halved_until_it_fits():
    def work(batch):
        if len(batch) > 2 or "huge" in batch:
            raise torch.OutOfMemoryError
        return batch

    assert list(in_parts(work, "abcdefg")) == ["ab", "cd", "ef", "g"]
    with pytest.raises(torch.OutOfMemoryError):
        list(in_parts(work, ["a", "huge"]))


@pytest.mark.parametrize("tunable", [False, True])
def test_bf16_gives_nearly_the_same_vectors(encoder, monkeypatch, tunable):
    def vectors(precision):
        for module in (devices, encoder_module):
            monkeypatch.setattr(module, "encoder_precision", lambda _: precision)
        return Encoder("tiny", Path(encoder), CPU, None, tunable).forward(corpus(3))

    exact, rounded = vectors(torch.float32), vectors(torch.bfloat16)
    assert 0 < (exact - rounded).abs().max() < 0.1
