"""One training loop, for every recipe and every kind of round."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch

from tagger.learning.targets import margins
from tagger.models.devices import in_parts
from tagger.models.inputs import Inputs, group_by_length
from tagger.models.recipes import Schedule
from tagger.models.tagger import Tagger
from tagger.progress import Progress, stage

# The skip layer reads hundreds of inputs straight into each score, so it takes smaller steps.
_SKIP_RATE = 0.25
_MAX_GRADIENT = 5.0
_MAX_TOKENS_WHILE_TUNING = 1024
# A tuned encoder also has to read sentences that come with no context.
_SHARE_IN_CONTEXT = 0.5

_FURTHER_RATE, _FURTHER_RATE_OF_LARGE = 0.5, 0.15
_FURTHER_STEPS = (15, 40)
_NEW_REPEATS = 3


def fit(
    tagger: Tagger,
    inputs: Inputs,
    possible: np.ndarray,
    epoch: np.ndarray,
    schedule: Schedule,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    """Train in place. `epoch` lists the sentences of one pass, and may repeat some."""
    network = tagger.network
    tuned = tagger.encoder if schedule.encoder_learning_rate else None
    modules = torch.nn.ModuleList([network, *([tuned.model] if tuned else [])]).train()
    if tuned:
        torch.manual_seed(random.integers(2**32))  # the encoder's dropout draws from torch
    optimiser = _optimiser(tagger, schedule)
    dense = [weight for weight in modules.parameters() if weight is not network.features.weight]
    table_rates = schedule.feature_learning_rate, schedule.embedding_learning_rate
    steps = schedule.steps(len(epoch))

    def pace(step: int) -> float:
        return min((step + 1) / max(schedule.warm_up * steps, 1), 1 - step / steps)

    def forget_gradients() -> None:
        optimiser.zero_grad()
        for table in network.tables:
            table.forget_gradients()

    def add_gradient(part: Sequence[int]) -> None:
        batch = inputs.batch(np.array(part), tagger.device, random)
        if tuned:
            read = inputs.for_encoder(part, in_context=random.random() < _SHARE_IN_CONTEXT)
            batch = replace(batch, vectors=tuned.forward(read))
        gold = possible[batch.rows]
        loss = network.crf.loss(network(batch, random), batch.offsets, gold, margins(gold, tagger))
        (loss / schedule.batch_size).backward()

    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, pace)
    limit = _MAX_TOKENS_WHILE_TUNING if tuned else 8192
    batches = _shuffled_batches(epoch, inputs.lengths, schedule.batch_size, limit, random)
    for step, sentences in enumerate(islice(batches, steps)):
        progress(stage("Fine-tuning") if tuned else stage("Training"), step / steps)
        in_parts(add_gradient, sentences.tolist(), begin=forget_gradients)
        torch.nn.utils.clip_grad_norm_(dense, _MAX_GRADIENT, foreach=True)
        optimiser.step()
        for table, rate in zip(network.tables, table_rates, strict=False):
            table.step(rate * pace(step), schedule.batch_size)
        rates.step()
    optimiser.zero_grad()
    for table in network.tables:
        table.end_training()
    modules.eval()


def fit_further(
    tagger: Tagger,
    inputs: Inputs,
    possible: np.ndarray,
    new: np.ndarray,
    old: np.ndarray,
    random: np.random.Generator,
    progress: Progress,
    unlearning: bool = False,
) -> None:
    """Teach a trained model more sentences, among some that it knows so that it forgets little.

    `unlearning` says that some of them correct earlier answers, which takes longer.
    """
    least, most = _FURTHER_STEPS
    first = tagger.recipe.fine_tuning or tagger.recipe.schedule
    rate = _FURTHER_RATE_OF_LARGE if tagger.recipe.features == "many" else _FURTHER_RATE
    schedule = replace(
        first,
        learning_rate=rate * first.learning_rate,
        feature_learning_rate=rate * first.feature_learning_rate,
        encoder_learning_rate=rate * first.encoder_learning_rate,
        embedding_learning_rate=rate * first.embedding_learning_rate,
        warm_up=0.1,
        epochs=1 if len(new) > most else 0,
        min_steps=most if unlearning else min(least + len(new), most),
    )
    epoch = np.concatenate([old, np.tile(new, _NEW_REPEATS)])
    fit(tagger, inputs, possible, epoch, schedule, random, progress)


def _optimiser(tagger: Tagger, schedule: Schedule) -> torch.optim.Optimizer:
    special = {
        "features.weight": schedule.feature_learning_rate,
        "skip.weight": _SKIP_RATE * schedule.learning_rate,
    }
    weights = {n: weight for n, weight in tagger.network.named_parameters() if weight.requires_grad}
    groups = [{"params": [weights.pop(n)], "lr": r} for n, r in special.items() if n in weights]
    groups.append({"params": list(weights.values()), "lr": schedule.learning_rate})
    if tagger.encoder and schedule.encoder_learning_rate:
        # Few word embeddings would change, and they are up to two thirds of the weights.
        tagger.encoder.model.get_input_embeddings().requires_grad_(False)
        tuned = [weight for weight in tagger.encoder.model.parameters() if weight.requires_grad]
        groups.append({"params": tuned, "lr": schedule.encoder_learning_rate})
    return torch.optim.AdamW(groups, fused=True)


def _shuffled_batches(
    epoch: np.ndarray, lengths: np.ndarray, size: int, max_tokens: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless batches of like length, with other members in each epoch."""
    while lengths[epoch].any():
        order = epoch[np.argsort(lengths[epoch] * random.uniform(0.8, 1.2, len(epoch)))]
        groups = group_by_length(order, lengths, size, max_tokens)
        yield from (groups[index] for index in random.permutation(len(groups)))
