"""Training a tagger from nothing."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from hashlib import blake2b

import numpy as np
import torch

from tagger.errors import TaggerError
from tagger.learning.fitting import fit, fit_further
from tagger.learning.self_training import self_train
from tagger.learning.targets import possible_tags
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.hub import encoder_for
from tagger.models.inputs import Inputs
from tagger.models.network import Network
from tagger.models.recipes import recipe_named
from tagger.models.tagger import Lessons, Tagger
from tagger.progress import Progress, unreported
from tagger.scoring.calibration import Calibration, outcomes
from tagger.text.documents import Sentence
from tagger.text.language import detect_language
from tagger.text.schemes import bio_tags

_STANDARDISING_SAMPLE = 500
_FOLDS, _SMALL_FOLDS = 3, 10
_LARGEST_FOLD = 400
_ENOUGH_JUDGED = 250
_OLD_PER_HELD = 4


def train(
    sentences: Iterable[Sentence],
    recipe: str = "quick",
    *,
    language: str | None = None,
    encoder: str | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = unreported,
) -> Tagger:
    """Learn from the labelled sentences and, while those are few, from any others.

    On a CPU, the same seed and data give the same model.
    """
    chosen, target = recipe_named(recipe), choose_device(device)
    sentences = list(sentences)
    labelled = [sentence for sentence in sentences if sentence.spans is not None]
    labels = labels_of(labelled)
    if not labels:
        raise TaggerError("There are no entities to learn from. Label at least one first.")
    language = language or detect_language([sentence.text for sentence in labelled])
    pretrained = None
    if chosen.uses_encoder:
        name = encoder or encoder_for(language, chosen)
        pretrained = load_encoder(name, target, chosen.encoder_depth, progress)
    inputs = Inputs(labelled).encode(pretrained, progress)

    random = np.random.default_rng(seed)
    width = pretrained.width if pretrained else None
    network = Network(chosen, bio_tags(labels), torch.from_numpy(inputs.vocabulary), width)
    if network.context is not None and inputs.vectors is not None:
        sample = random.permutation(len(labelled))[:_STANDARDISING_SAMPLE]
        network.context.initialise(torch.cat([inputs.vectors[i] for i in sample]).float(), random)
    lessons = Lessons(digests_of(labelled), len(labelled))
    blank = Tagger(chosen, labels, language, network.to(target), pretrained, lessons)
    tagger = _fit_and_calibrate(blank, inputs, random, progress)
    if pretrained and not chosen.fine_tuning:
        unlabelled = [sentence for sentence in sentences if sentence.spans is None]
        self_train(tagger, labelled, unlabelled, random, progress)
    return tagger


def _fit_and_calibrate(
    blank: Tagger, inputs: Inputs, random: np.random.Generator, progress: Progress
) -> Tagger:
    """Only sentences that a model has not learned from show how far to trust it.

    So each fold is held out from a model in turn, until enough spans have been judged.
    """
    recipe, possible = blank.recipe, possible_tags(inputs, blank.labels)

    def trained_on(sentences: np.ndarray, progress: Progress) -> Tagger:
        tagger = replace(blank, network=deepcopy(blank.network))
        fit(tagger, inputs, possible, sentences, recipe.schedule, random, progress)
        if tagger.encoder and recipe.fine_tuning:
            # The network has learned first, so its gradients teach the encoder and do no harm.
            tagger, inputs.vectors = replace(tagger, encoder=tagger.encoder.tunable_copy()), None
            fit(tagger, inputs, possible, sentences, recipe.fine_tuning, random, progress)
        return tagger

    def held_out(held: np.ndarray, progress: Progress) -> tuple[Tagger, np.ndarray]:
        tagger = trained_on(np.setdiff1d(order, held), progress)
        gold = [inputs.sentences[index] for index in held]
        found = tagger.predict(gold, progress, remember=not recipe.fine_tuning)
        return tagger, outcomes(gold, [one.spans for one in found])

    order = random.permutation(len(inputs.sentences))
    size = min(len(order) // (_SMALL_FOLDS if recipe.fine_tuning else _FOLDS), _LARGEST_FOLD)
    if 0 < size * _SMALL_FOLDS <= len(order):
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
