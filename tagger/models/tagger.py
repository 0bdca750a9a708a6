"""A trained tagger: text in, spans with confidences out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import isinf
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from tagger.crf.kernels import LikelySpan
from tagger.crf.lattice import Lattice
from tagger.crf.local import MEMM
from tagger.errors import TaggerError
from tagger.models.devices import in_parts
from tagger.models.encoder import Encoder
from tagger.models.inputs import Batch, Inputs, group_by_length
from tagger.models.network import Network
from tagger.models.recipes import Recipe
from tagger.models.sources import Sources
from tagger.progress import Progress, unreported
from tagger.scoring.calibration import Calibration
from tagger.scoring.explanation import Explanation
from tagger.text.documents import Sentence
from tagger.text.predictions import Prediction
from tagger.text.schemes import tokens_touched
from tagger.text.spans import Range, Span

_BATCH_SENTENCES = 128
_SENTENCES_AT_ONCE = 2000
_LEAST_RIVAL_CHANCE = 0.01
# Where the model cannot choose between labels or edges, the Viterbi path has no span at all.
_LEAST_FILLING_CHANCE = 0.3


@dataclass(frozen=True)
class Lessons:
    """What a model has learned from, so that a later round can tell what is new."""

    digests: np.ndarray
    """[sentences, 2]: a hash of each text, and of the text with its answer."""
    afresh_on: int
    """How many there were when the model's line was last trained from nothing."""
    inherited: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """Hashes of the texts that it knows through the model that it started from."""

    @property
    def texts(self) -> np.ndarray:
        return np.union1d(self.digests[:, 0], self.inherited)


@dataclass(frozen=True)
class Tagger:
    recipe: Recipe
    labels: list[str]
    language: str
    network: Network
    sources: Sources
    lessons: Lessons
    calibration: Calibration = field(default_factory=Calibration)
    beam: int | None = None
    """For a MEMM, how many tags go on from each token; None is Viterbi."""

    @property
    def device(self) -> torch.device:
        return self.network.bias.device

    @property
    def encoder(self) -> Encoder | None:
        return self.sources.encoder

    def with_beam(self, width: int | None) -> "Tagger":
        if width is not None and (self.recipe.decoder != "memm" or width < 1):
            raise TaggerError("Only a memm model has a beam, and its width is at least 1.")
        return replace(self, beam=width)

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        return Inputs(sentences, self.recipe, self.sources, self.network.vocabularies)

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans of each text, however long it is."""
        if isinstance(texts, str):
            raise TypeError("tag() takes a list of texts; pass [text] for one.")
        predictions = self.predict([Sentence(text) for text in texts], remember=False)
        return [prediction.spans for prediction in predictions]

    def predict(
        self, sentences: Sequence[Sentence], progress: Progress = unreported, remember: bool = True
    ) -> list[Prediction]:
        """Decode sentences. `remember` caches their vectors, for those that will come again."""
        in_context = self.recipe.fine_tuning is not None
        predictions: list[Prediction] = []
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            part = sentences[first : first + _SENTENCES_AT_ONCE]
            report = _within(progress, first / len(sentences), len(part) / len(sentences))
            inputs = self.inputs(part).encode(report, remember=remember, in_context=in_context)
            predictions += self._decode(inputs)
        return predictions

    @torch.no_grad()
    def read(self, batch: Batch) -> tuple[Tensor, np.ndarray, Lattice]:
        """The emission scores, the best path, and the distribution over all paths."""
        emissions, crf = self.network(batch), self.network.crf
        if self.beam and isinstance(crf, MEMM):
            path = crf.beam(emissions, batch.offsets, self.beam)
        else:
            path = crf.decode(emissions, batch.offsets)
        return emissions, path, crf.lattice(emissions, batch.offsets)

    def explain(self, sentence: Sentence | str) -> Explanation:
        sentence = Sentence(sentence) if isinstance(sentence, str) else sentence
        steps = self.network.crf.steps().tolist()
        bare = Explanation(self.network.tags, [[None if isinf(s) else s for s in r] for r in steps])
        inputs = self.inputs([sentence])
        if not inputs.tokens[0]:
            return bare
        inputs.encode(remember=False, in_context=self.recipe.fine_tuning is not None)
        emissions, path, lattice = self.read(inputs.batch(np.array([0]), self.device))
        return replace(
            bare,
            tokens=[sentence.text[start:end] for start, end in inputs.tokens[0]],
            emissions=emissions.tolist(),
            marginals=lattice.marginals().tolist(),
            path=path.tolist(),
        )

    def _decode(self, inputs: Inputs) -> list[Prediction]:
        found = [Prediction() for _ in inputs.sentences]

        def decode_batch(group: Sequence[int]) -> list[LikelySpan]:
            batch = inputs.batch(np.array(group), self.device)
            _, path, lattice = self.read(batch)
            likely = lattice.likely_tags if self.sources.task == "tags" else lattice.likely_spans
            return [(group[span[0]], *span[1:]) for span in likely(path, _LEAST_RIVAL_CHANCE)]

        groups = group_by_length(np.argsort(inputs.lengths), inputs.lengths, _BATCH_SENTENCES)
        parts = (part for group in groups for part in in_parts(decode_batch, group.tolist()))
        for index, first, last, label, chance, on_path in chain.from_iterable(parts):
            tokens, confidence = inputs.tokens[index], self.calibration.apply(chance)
            span = Span(tokens[first][0], tokens[last][1], self.labels[label], confidence)
            (found[index].spans if on_path else found[index].rivals).append(span)
        least = self.calibration.apply(_LEAST_FILLING_CHANCE)
        pairs = zip(found, inputs.sentences, strict=True)
        return [_fit_to_tokens(one.filled(least), sentence.tokens) for one, sentence in pairs]

    def save(self, folder: str | PathLike[str]) -> None:
        from tagger.models.storage import save  # which imports this module

        save(self, Path(folder))


def _within(progress: Progress, done: float, part: float) -> Progress:
    return lambda stage, share: progress(stage, done + part * share)


def _fit_to_tokens(prediction: Prediction, tokens: list[Range] | None) -> Prediction:
    """Widen spans to the tokens that their sentence came with. Of two that meet, one stays."""
    if not tokens:
        return prediction

    def widened(span: Span) -> Span:
        touched = tokens_touched(span, tokens)
        start, end = tokens[touched[0]][0], tokens[touched[-1]][1]
        return (
            span if (start, end) == (span.start, span.end) else replace(span, start=start, end=end)
        )

    spans: list[Span] = []
    for span in map(widened, prediction.spans):
        if not (spans and spans[-1].overlaps(span)):
            spans.append(span)
    likeliest_first = sorted(prediction.rivals, key=lambda span: -(span.confidence or 0))
    return Prediction(rivals=list(dict.fromkeys(map(widened, likeliest_first)))).with_spans(spans)
