"""A model card: what a model is, how well it did, and how to run it."""

import re
from pathlib import Path
from typing import Any

from tagger.errors import counted
from tagger.models.folder import read_config, signed
from tagger.models.recipes import recipe_named

_TAGGED = {"entities": "named entities", "chunks": "chunks", "tags": "every token"}
_LIMITS = """\
Expect lower scores on text unlike the training sentences. Spans never overlap or nest.
The weights hold hashes of the training sentences and of their words, from which someone could tell
whether a given text was among them. Dictionaries and rules are held as text.
The encoder's own licence applies to it."""


def model_card(
    folder: Path, title: str, scores: dict[str, Any] | None, scored_on: str, encoder: str = ""
) -> str:
    """`scores` come from `Scores.as_dict`. `encoder` names one that the folder holds a copy of."""
    config = read_config(folder)
    encoder = encoder or config.encoder or ""
    about = recipe_named(config.recipe).about.template
    lines = [
        f"# {_text(title)}",
        "",
        f"This is {about}, made with Spanloop to tag {_TAGGED[config.task]}.",
        "",
        f"- Recipe: {config.recipe}",
        *([f"- Encoder: {_text(encoder)}"] if encoder else []),
        f"- Language: {_text(config.language)}",
        f"- Labels: {_text(', '.join(config.labels))}",
        f"- Trained on: {counted(config.trained_on, 'sentence')}",
        "",
        "## Scores",
        "",
        *(_table(scores, scored_on) if scores else ["No held-out sentences have scored it."]),
        "",
        "## Use",
        "",
        "Run `spanloop tag FOLDER texts.txt`, or in Python `tagger.load(FOLDER).tag(texts)`.",
        "",
        "## Limits",
        "",
        _LIMITS,
    ]
    return signed("\n".join(lines) + "\n")


def _table(scores: dict[str, Any], scored_on: str) -> list[str]:
    lines = [f"On {_text(scored_on)}. A span counts only if its edges and its label are right.", ""]
    lines += ["| label | precision | recall | F1 | entities |", "|---|--:|--:|--:|--:|"]
    for label, row in [*scores["labels"].items(), ("All", scores)]:
        shares = " | ".join(f"{100 * row[name]:.1f}" for name in ("precision", "recall", "f1"))
        lines.append(f"| {_text(label)} | {shares} | {row['support']:,} |")
    return lines


def _text(value: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", " ".join(value.split()))
