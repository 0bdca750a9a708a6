"""A trained tagger: text in, spans with confidences out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import torch

from tagger.models.encoder import Encoder
from tagger.models.inputs import Batch, Inputs, group_by_length
from tagger.models.network import Network
from tagger.models.recipes import Recipe
from tagger.progress import Progress, unreported
from tagger.text.documents import Sentence
from tagger.text.schemes import tokens_touched
from tagger.text.spans import Range, Span

_BATCH_SENTENCES = 128


@dataclass(frozen=True)
class Prediction:
    spans: list[Span]
    log_probability: float
    """Of the whole Viterbi path."""


@dataclass(frozen=True)
class Tagger:
    recipe: Recipe
    labels: list[str]
    language: str
    network: Network
    encoder: Encoder | None

    @property
    def device(self) -> torch.device:
        return self.network.vocabulary.device

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans of each text, however long it is."""
        if isinstance(texts, str):
            raise TypeError("tag() takes a list of texts; pass [text] for one.")
        predictions = self.predict([Sentence(text) for text in texts], remember=False)
        return [prediction.spans for prediction in predictions]

    @torch.no_grad()
    def predict(
        self, sentences: Sequence[Sentence], progress: Progress = unreported, remember: bool = True
    ) -> list[Prediction]:
        """Decode sentences. `remember` caches their vectors, for those that will come again."""
        vocabulary = self.network.vocabulary.cpu().numpy()
        texts = [sentence.text for sentence in sentences]
        inputs = Inputs(texts, self.encoder, vocabulary, progress, remember)
        predictions = [Prediction([], 0.0) for _ in sentences]
        for group in group_by_length(np.argsort(inputs.lengths), inputs.lengths, _BATCH_SENTENCES):
            tokens = [inputs.tokens[index] for index in group]
            decoded = self._decode(inputs.batch(group, self.device), tokens)
            for index, prediction in zip(group, decoded, strict=True):
                spans = _fit_to_tokens(prediction.spans, sentences[index].tokens)
                predictions[index] = replace(prediction, spans=spans)
        return predictions

    def save(self, folder: str | PathLike[str]) -> None:
        from tagger.models.storage import save  # which imports this module

        save(self, Path(folder))

    def _decode(self, batch: Batch, tokens: Sequence[list[Range]]) -> Iterator[Prediction]:
        emissions = self.network(batch)
        path = self.network.crf.decode(emissions, batch.offsets)
        lattice = self.network.crf.lattice(emissions, batch.offsets)
        # Tag 2i + 1 is B- and tag 2i + 2 is I- of label i.
        inside = path + path % 2
        chosen = lattice.marginals()[np.arange(len(path)), path]
        followed = lattice.step_chances(path, np.roll(path, -1))
        ended = 1 - lattice.step_chances(path, inside)
        for first, ranges in zip(batch.offsets, tokens, strict=False):
            stop = first + len(ranges)
            spans = []
            for opening in first + np.flatnonzero(path[first:stop] % 2):
                last = opening
                while last + 1 < stop and path[last + 1] == inside[opening]:
                    last += 1
                chance = chosen[opening] * followed[opening:last].prod() * ended[last]
                start, end = ranges[opening - first][0], ranges[last - first][1]
                spans.append(Span(start, end, self.labels[path[opening] // 2], float(chance)))
            whole = np.log(chosen[first]) + np.log(followed[first : stop - 1]).sum()
            yield Prediction(spans, float(whole))


def _fit_to_tokens(spans: list[Span], tokens: list[Range] | None) -> list[Span]:
    """Widen spans to the tokens that their sentence came with. Of two that meet, one stays."""
    if not tokens:
        return spans
    fitted: list[Span] = []
    for span in spans:
        touched = tokens_touched(span, tokens)
        wide = replace(span, start=tokens[touched[0]][0], end=tokens[touched[-1]][1])
        if not (fitted and fitted[-1].overlaps(wide)):
            fitted.append(wide)
    return fitted
