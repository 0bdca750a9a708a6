"""The public corpora that the benchmarks read. They are not part of the project."""

import os
import random
import re
from functools import cache
from io import BytesIO
from pathlib import Path

from tagger.formats.files import read_files
from tagger.formats.options import ReadOptions
from tagger.formats.report import Report
from tagger.formats.source import File
from tagger.formats.writing import written
from tagger.text.documents import Document, Sentence, in_context

FOLDER = Path(os.environ.get("SPANLOOP_CORPORA", Path(__file__).parents[2] / "shared" / "corpora"))
NAMES = ["conll2003", "wnut17", "ncbi", "resume", "weibo"]
_TASKS = {"conll2000": "chunks", "ud_en_ewt": "tags"}


@cache
def load(name, split):
    if (name, split) == ("ud_en_ewt", "train"):
        split = "dev"  # about a sixth of its training file's size
    paths = list((FOLDER / name).glob(f"{split}.*"))
    if not paths:
        raise SystemExit(f"Found no {split} file in {FOLDER / name}. Set SPANLOOP_CORPORA.")
    text = paths[0].read_text(encoding="utf-8")
    if name == "weibo":
        # Each character is followed by its position in its word.
        text = re.sub(r"(?m)^(.[^\d\t]*)\d+\t", "\\1\t", text)
    documents = documents_in(text, paths[0].name, task=_TASKS.get(name))
    return [sentence for document in documents for sentence in in_context(document)]


def sample(name, size, seed):
    """Random training sentences; all of them, if there are no more."""
    training = load(name, "train")
    return random.Random(seed).sample(training, min(size, len(training)))


def language(name):
    return "zh" if name in ("resume", "weibo", "uner_zh") else "en"


def documents_in(content, name="file", report=None, **options):
    content = content.encode() if isinstance(content, str) else content
    file = File(name, len(content), lambda: BytesIO(content))
    return [one for _, one in read_files([file], ReadOptions(**options), report or Report())]


def as_text(sentences, format="jsonl", **options):
    return written([Document("", sentences)], format, **options).decode()


def as_pile(sentences, format="jsonl"):
    return as_text([Sentence(one.text) for one in sentences], format)
