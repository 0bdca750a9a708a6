"""Training a tagger afresh."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tagger.errors import TaggerError
from tagger.learning.counting import count, matcher
from tagger.learning.fitting import fit, fit_further
from tagger.learning.self_training import self_train
from tagger.learning.targets import possible_tags
from tagger.learning.transfer import take_over
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.hub import encoder_for
from tagger.models.inputs import Inputs
from tagger.models.network import Network
from tagger.models.recipes import FROM_ENCODER, QUICK, Recipe, recipe_named
from tagger.models.sources import Sources, usable_columns
from tagger.models.tagger import Lessons, Tagger
from tagger.models.word_vectors import derive_vectors, read_vectors
from tagger.progress import Progress, unreported
from tagger.scoring.calibration import Calibration, outcomes
from tagger.text.documents import Sentence
from tagger.text.language import detect_language
from tagger.text.lexicon import Lexicon

_STANDARDISING_SAMPLE = 500
_FOLDS, _SMALL_FOLDS = 3, 10
_LARGEST_FOLD = 400
_ENOUGH_JUDGED = 250
_OLD_PER_HELD = 4
_LEAST_WEIGHT = 0.02


def train(
    sentences: Iterable[Sentence],
    recipe: str | Recipe | None = None,
    *,
    language: str | None = None,
    encoder: str | None = None,
    vectors: str | PathLike[str] | None = None,
    lexicon: Lexicon | None = None,
    start: Tagger | None = None,
    columns: bool = True,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = unreported,
) -> Tagger:
    """Learn from the labelled sentences and, while those are few, from any others.

    The recipe is `quick`, or that of the model to `start` from. On a CPU, the same seed and data
    give the same model.
    """
    chosen, target = _recipe_for(recipe, start), choose_device(device)
    sentences = list(sentences)
    labelled = [sentence for sentence in sentences if sentence.spans is not None]
    labels = _labels_for(chosen, labelled, lexicon)
    language = language or detect_language([sentence.text for sentence in labelled or sentences])
    sources = Sources(
        (labelled or sentences or [Sentence("")])[0].task,
        lexicon=lexicon or None,
        columns=usable_columns(labelled) if columns and chosen.features == "many" else (),
    )
    if vectors is not None and chosen.inputs != "embeddings":
        raise TaggerError("The recipe {name} reads no word vectors.", name=chosen.name)
    if start:
        sources = replace(sources, encoder=start.encoder, vectors=start.sources.vectors)
    elif chosen.uses_encoder or vectors == FROM_ENCODER:
        name = encoder or encoder_for(language, chosen)
        loaded = load_encoder(name, target, chosen.encoder_depth, progress)
        given: Any = {"vectors": derive_vectors(loaded)} if vectors else {"encoder": loaded}
        sources = replace(sources, **given)
    elif vectors is not None:
        progress("Reading word vectors", 0)
        sources = replace(sources, vectors=read_vectors(Path(vectors)))
    chosen = chosen.over_static_vectors if sources.vectors else chosen
    # What the first model knew of words that are not here is kept.
    inputs = Inputs(labelled, chosen, sources, also=start.network.vocabularies if start else None)
    inputs.encode(progress)

    random = np.random.default_rng(seed)
    vocabularies = map(torch.from_numpy, (inputs.vocabulary, inputs.embedded_vocabulary))
    network = Network(chosen, sources, labels, *vocabularies)
    sample = random.permutation(len(labelled))[:_STANDARDISING_SAMPLE]
    network.initialise(
        inputs.batch(sample, torch.device("cpu")).vectors if labelled else None, random
    )
    lessons = Lessons(digests_of(labelled), len(labelled))
    lessons = replace(lessons, inherited=start.lessons.texts) if start else lessons
    blank = Tagger(chosen, labels, language, network.to(target), sources, lessons)
    tagger = _fit_and_calibrate(blank, inputs, start, random, progress)
    if sources.encoder and not chosen.fine_tuning:
        unlabelled = [sentence for sentence in sentences if sentence.spans is None]
        self_train(tagger, labelled, unlabelled, random, progress)
    if chosen.features == "many":
        tagger.network.features.prune(_LEAST_WEIGHT)
    return tagger


def _recipe_for(recipe: str | Recipe | None, start: Tagger | None) -> Recipe:
    chosen = recipe_named(recipe) if isinstance(recipe, str) else recipe
    if start is None:
        return chosen or QUICK
    chosen = chosen or start.recipe.in_rounds
    if chosen.learning != "gradient":
        raise TaggerError("The recipe {name} cannot start from a model.", name=chosen.name)
    if not chosen.is_like(start.recipe):
        raise TaggerError(
            "The recipe {name} cannot start from a {other} model.",
            name=chosen.name,
            other=start.recipe.name,
        )
    return chosen


def _labels_for(recipe: Recipe, labelled: Sequence[Sentence], lexicon: Lexicon | None) -> list[str]:
    if recipe.learning == "nothing" and not lexicon:
        raise TaggerError("There are no rules. Add some in the app, or with --lexicon.")
    listed = lexicon.labels if lexicon and recipe.only_matches else []
    if not (labels := sorted({*labels_of(labelled), *listed})):
        raise TaggerError("There are no entities to learn from. Label at least one first.")
    return labels


def _fit_and_calibrate(
    blank: Tagger,
    inputs: Inputs,
    start: Tagger | None,
    random: np.random.Generator,
    progress: Progress,
) -> Tagger:
    """Only sentences that a model has not learned from show how far to trust it.

    So each fold is held out from a model in turn, until enough spans have been judged.
    """
    recipe, possible = blank.recipe, possible_tags(inputs, blank)
    if start:
        take_over(blank, start, inputs, possible)

    def trained_on(sentences: np.ndarray, progress: Progress) -> Tagger:
        tagger = replace(blank, network=deepcopy(blank.network))
        if recipe.only_matches:
            return matcher(tagger, inputs, sentences)
        if recipe.learning == "counting":
            count(tagger, inputs, possible, sentences)
            return tagger
        fit(tagger, inputs, possible, sentences, recipe.schedule, random, progress)
        if tagger.encoder and recipe.fine_tuning:
            # The network has learned first, so its gradients teach the encoder and do no harm.
            sources = replace(tagger.sources, encoder=tagger.encoder.tunable_copy())
            tagger, inputs.vectors = replace(tagger, sources=sources), None
            fit(tagger, inputs, possible, sentences, recipe.fine_tuning, random, progress)
        return tagger

    def held_out(held: np.ndarray, progress: Progress) -> tuple[Tagger, np.ndarray]:
        tagger = trained_on(np.setdiff1d(order, held), progress)
        gold = [inputs.sentences[index] for index in held]
        found = tagger.predict(gold, progress, remember=not recipe.fine_tuning)
        return tagger, outcomes(gold, [one.spans for one in found])

    order = random.permutation(len(inputs.sentences))
    is_slow = recipe.fine_tuning or recipe.inputs == "embeddings"
    size = min(len(order) // (_SMALL_FOLDS if is_slow else _FOLDS), _LARGEST_FOLD)
    if 0 < size * _SMALL_FOLDS <= len(order) and recipe.learning == "gradient":
        # So small a fold is not worth training all over again for.
        tagger, judged = held_out(order[:size], progress)
        known = random.permutation(np.sort(order[size:]))[: _OLD_PER_HELD * size]
        fit_further(tagger, inputs, possible, order[:size], known, random, progress)
    else:
        judged = np.empty((0, 2))
        for fold in range(_FOLDS):
            if size and len(judged) < _ENOUGH_JUDGED:
                _, more = held_out(order[fold * size :][:size], _calibrating(progress, fold))
                judged = np.concatenate([judged, more])
        tagger = trained_on(order, progress)
    return replace(tagger, calibration=Calibration.fitted_to(judged))


def _calibrating(progress: Progress, fold: int) -> Progress:
    return lambda _, share: progress("Calibrating", (fold + share) / _FOLDS)


def labels_of(labelled: Sequence[Sentence]) -> list[str]:
    return sorted({span.label for sentence in labelled for span in sentence.spans or ()})


def digests_of(labelled: Sequence[Sentence]) -> np.ndarray:
    """See `Lessons.digests`."""
    digests = bytearray()
    for sentence in labelled:
        spans = [(span.start, span.end, span.label) for span in sentence.spans or ()]
        known = sentence.known_labels and sorted(sentence.known_labels)
        digest = blake2b(sentence.text.encode(), digest_size=8)
        digests += digest.digest()
        digest.update(repr((spans, known)).encode())
        digests += digest.digest()
    return np.frombuffer(digests, "<i8").reshape(-1, 2)
