"""One training loop, for every recipe."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil

import numpy as np
import torch

from tagger.errors import TaggerError
from tagger.learning.targets import Targets, miss_costs
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.hub import encoder_for
from tagger.models.inputs import Inputs, group_by_length
from tagger.models.network import Network
from tagger.models.recipes import Recipe, recipe_named
from tagger.models.tagger import Tagger
from tagger.progress import Progress, unreported
from tagger.text.documents import Sentence
from tagger.text.language import detect_language
from tagger.text.schemes import bio_tags

_STANDARDISING_SAMPLE = 500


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
    """Learn from the labelled sentences. On a CPU, the same seed and data give the same model."""
    chosen, target = recipe_named(recipe), choose_device(device)
    labelled = [sentence for sentence in sentences if sentence.spans is not None]
    labels = sorted({span.label for sentence in labelled for span in sentence.spans or ()})
    if not labels:
        raise TaggerError("There are no entities to learn from. Label at least one first.")
    texts = [sentence.text for sentence in labelled]
    language = language or detect_language(texts)
    pretrained = None
    if chosen.uses_encoder:
        pretrained = load_encoder(encoder or encoder_for(language), target, progress)
    inputs = Inputs(texts, pretrained, progress=progress)

    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    width = pretrained.width if pretrained else None
    network = Network(chosen, bio_tags(labels), torch.from_numpy(inputs.vocabulary), width)
    if network.context is not None and inputs.vectors is not None:
        sample = random.permutation(len(texts))[:_STANDARDISING_SAMPLE]
        network.context.standardise_to(torch.cat([inputs.vectors[i] for i in sample]).float())
    targets = Targets(labelled, inputs.tokens, labels)
    _fit(network.to(target), chosen, inputs, targets, random, progress)
    return Tagger(chosen, labels, language, network.eval(), pretrained)


def _fit(
    network: Network,
    recipe: Recipe,
    inputs: Inputs,
    targets: Targets,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    per_epoch = ceil(len(inputs.lengths) / recipe.batch_size)
    steps = max(min(recipe.epochs * per_epoch, recipe.max_steps), recipe.min_steps, 3 * per_epoch)
    dense = [weight for weight in network.parameters() if weight is not network.features.weight]
    optimiser = torch.optim.AdamW(
        [
            {"params": dense, "lr": recipe.learning_rate},
            {"params": [network.features.weight], "lr": recipe.feature_learning_rate},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    batches = _shuffled_batches(inputs.lengths, recipe.batch_size, random)
    for step, sentences in enumerate(islice(batches, steps)):
        progress("Training", step / steps)
        batch = inputs.batch(sentences, network.vocabulary.device)
        gold = targets.gold(batch.rows)
        costs = miss_costs(gold, recipe.miss_cost)
        loss = network.crf.loss(network(batch), batch.offsets, gold, costs) / len(sentences)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(dense, 5.0)
        optimiser.step()
        schedule.step()


def _shuffled_batches(
    lengths: np.ndarray, size: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless batches of like length, with other members in each epoch."""
    while True:
        order = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
        groups = group_by_length(order, lengths, size)
        yield from (groups[index] for index in random.permutation(len(groups)))
