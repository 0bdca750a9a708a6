"""Saving and loading a model: JSON and safetensors, and no pickle."""

import os
import shutil
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from uuid import uuid4

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from tagger.models.devices import choose_device
from tagger.models.encoder import Encoder, load_encoder
from tagger.models.folder import (
    CONFIG,
    LEXICON,
    OWN_ENCODER,
    VECTOR_WORDS,
    WEIGHTS,
    Config,
    check_destination,
    check_weights,
    checksums_of,
    damaged,
    encoder_of,
    read_config,
)
from tagger.models.network import Network
from tagger.models.recipes import recipe_named
from tagger.models.sources import Sources
from tagger.models.tagger import Lessons, Tagger
from tagger.models.word_vectors import WordVectors
from tagger.progress import Progress, unreported
from tagger.text.lexicon import Entry, Lexicon

_LESSONS, _INHERITED, _WORD_VECTORS = "lessons", "inherited", "word_vectors"
_ENTRIES = TypeAdapter(tuple[Entry, ...])


def save(tagger: Tagger, folder: Path, share_encoder: bool = False) -> None:
    """Write under a temporary name and rename, so that no reader sees half a model.

    With `share_encoder`, an encoder inside another model is named from here, and not copied.
    """
    check_destination(folder)
    folder, encoder, sources = folder.resolve(), tagger.encoder, tagger.sources
    address = _address(encoder, folder, share_encoder) if encoder else None
    config = Config(
        recipe=tagger.recipe.name,
        task=sources.task,
        labels=tagger.labels,
        columns=sources.columns,
        language=tagger.language,
        encoder=address,
        encoder_depth=tagger.recipe.encoder_depth,
        calibration=tagger.calibration,
        trained_on=len(tagger.lessons.digests),
        afresh_on=tagger.lessons.afresh_on,
    )
    weights = {name: tensor.cpu().clone() for name, tensor in tagger.network.state_dict().items()}
    weights[_LESSONS] = torch.tensor(tagger.lessons.digests)
    weights[_INHERITED] = torch.tensor(tagger.lessons.inherited)
    draft, previous = (folder.with_name(f".{uuid4().hex}") for _ in range(2))
    draft.mkdir(parents=True)
    try:
        if sources.lexicon:
            (draft / LEXICON).write_bytes(_ENTRIES.dump_json(sources.lexicon.entries))
        if sources.vectors:
            weights[_WORD_VECTORS] = sources.vectors.table.contiguous()
            sources.vectors.tokenizer.save(str(draft / VECTOR_WORDS), pretty=False)
        save_file(weights, draft / WEIGHTS)
        if encoder and address == f"./{OWN_ENCODER}":
            encoder.save(draft / OWN_ENCODER)
        config.checksums = checksums_of(draft)
        (draft / CONFIG).write_text(config.model_dump_json(indent=2) + "\n", encoding="utf-8")
        if folder.exists():
            folder.rename(previous)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(previous, ignore_errors=True)


def _address(encoder: Encoder, folder: Path, share: bool) -> str:
    """An encoder that is only in memory, or that came inside a model, goes inside this one."""
    owner = encoder.folder.parent
    is_owned = encoder.folder.name == OWN_ENCODER and (owner / WEIGHTS).exists()
    if not (encoder.tunable or is_owned):
        return encoder.name
    if share and not encoder.tunable:
        return Path(os.path.relpath(encoder.folder, folder)).as_posix()
    return f"./{OWN_ENCODER}"


def load(
    folder: str | PathLike[str], device: str = "auto", progress: Progress = unreported
) -> Tagger:
    folder, target = Path(folder), choose_device(device)
    config = read_config(folder)
    check_weights(folder, config)
    recipe = replace(recipe_named(config.recipe), encoder_depth=config.encoder_depth)
    name = encoder_of(folder, config)
    encoder = load_encoder(name, target, recipe.encoder_depth, progress) if name else None
    try:
        weights = load_file(folder / WEIGHTS)
        digests, inherited = (weights.pop(key).numpy() for key in (_LESSONS, _INHERITED))
        lessons = Lessons(digests, config.afresh_on, inherited)
        lexicon = _lexicon((folder / LEXICON).read_bytes()) if (folder / LEXICON).exists() else None
        vectors = None
        if _WORD_VECTORS in weights:
            words = Tokenizer.from_buffer((folder / VECTOR_WORDS).read_bytes())
            vectors = WordVectors(words, weights.pop(_WORD_VECTORS))
        sources = Sources(config.task, encoder, vectors, lexicon, config.columns)
        keys = weights["features.vocabulary"]
        embedded = weights.get("embeddings.vocabulary", keys[:0])
        network = Network(recipe, sources, config.labels, keys, embedded)
        network.load_state_dict(weights)
    except (KeyError, OSError, RuntimeError, SafetensorError, ValueError) as error:
        raise damaged(folder, error) from error
    network.to(target).eval()
    return Tagger(
        recipe, config.labels, config.language, network, sources, lessons, config.calibration
    )


@lru_cache(maxsize=2)
def _lexicon(stored: bytes) -> Lexicon:
    """Each round's model holds the same one, and a large one takes a while to prepare."""
    return Lexicon(_ENTRIES.validate_json(stored))
