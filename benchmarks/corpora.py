"""The public corpora that the benchmarks read. They are not part of the project."""

import os
import random
import re
from functools import cache
from io import BytesIO
from pathlib import Path

from tagger.formats.files import read_documents
from tagger.formats.reading import ReadOptions
from tagger.text.documents import in_context

FOLDER = Path(os.environ.get("SPANLOOP_CORPORA", Path(__file__).parents[2] / "shared" / "corpora"))
NAMES = ["conll2003", "wnut17", "ncbi", "resume", "weibo"]


@cache
def load(name, split):
    paths = list((FOLDER / name).glob(f"{split}.*"))
    if not paths:
        raise SystemExit(f"Found no {split} file in {FOLDER / name}. Set SPANLOOP_CORPORA.")
    text = paths[0].read_text(encoding="utf-8")
    if name == "weibo":
        # Each character is followed by its position in its word.
        text = re.sub(r"(?m)^(.[^\d\t]*)\d+\t", "\\1\t", text)
    documents = read_documents(BytesIO(text.encode()), paths[0].name, ReadOptions())
    return [sentence for document in documents for sentence in in_context(document)]


def sample(name, size, seed):
    """Random training sentences; all of them, if there are no more."""
    training = load(name, "train")
    return random.Random(seed).sample(training, min(size, len(training)))


def language(name):
    return "zh" if name in ("resume", "weibo", "uner_zh") else "en"
