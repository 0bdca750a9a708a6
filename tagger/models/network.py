"""The network of every recipe: features wired straight to the output, beside a context layer."""

from collections.abc import Sequence
from functools import cache

import torch
from numpy.random import Generator
from torch import Tensor, nn

from tagger.crf.constraints import any_transitions, bio_transitions
from tagger.crf.layer import CRF
from tagger.crf.local import MEMM, Softmax
from tagger.models.contexts import Attending, Convolutional, Grid, Recurrent
from tagger.models.inputs import CHARACTERS, Batch, Vocabularies
from tagger.models.lattice_lstm import LatticeLSTM
from tagger.models.recipes import Recipe
from tagger.models.sources import Sources
from tagger.models.tables import FeatureTable, dropout_mask
from tagger.text.schemes import bio_tags

_PROJECTION = 128
_EMBEDDING = 64
_CHARACTER_EMBEDDING, _SPELLING = 16, 32
_EMBEDDING_DROPOUT = 0.25
_DECODERS = {"crf": CRF, "softmax": Softmax, "memm": MEMM}


class Network(nn.Module):
    def __init__(
        self,
        recipe: Recipe,
        sources: Sources,
        labels: Sequence[str],
        vocabulary: Tensor,
        embedded_vocabulary: Tensor,
    ) -> None:
        super().__init__()
        self.tags = list(labels) if sources.task == "tags" else bio_tags(labels)
        size, width, self._kept = len(self.tags), sources.vector_width, 1 - recipe.dropout
        is_large = recipe.features == "many"
        self.features = FeatureTable(vocabulary, size, recipe.feature_dropout, is_large)
        self.bias = nn.Parameter(torch.zeros(size))
        self.vectors = _Standardised(width, recipe.noise) if width else None
        self.skip = nn.Linear(width, size, bias=False) if width else None
        self.projection = nn.Linear(width, _PROJECTION) if width and recipe.context else None
        self.embeddings = self.spellings = None
        inputs = _PROJECTION if self.projection else 0
        if recipe.inputs == "embeddings":
            self.embeddings = FeatureTable(
                embedded_vocabulary, _EMBEDDING, _EMBEDDING_DROPOUT, True
            )
            self.spellings = _Spellings()
            inputs += _EMBEDDING + _SPELLING
        self.context = _context(recipe, inputs)
        self.output = nn.Linear(self.context.width, size) if self.context else None
        is_masked = recipe.masked and sources.task != "tags"
        allowed = bio_transitions(self.tags) if is_masked else any_transitions(size)
        self.crf = _DECODERS[recipe.decoder](allowed)

    @property
    def tables(self) -> list[FeatureTable]:
        return [self.features, *([self.embeddings] if self.embeddings else [])]

    @property
    def vocabularies(self) -> Vocabularies:
        return Vocabularies(*(table.keys for table in self.tables))

    @torch.no_grad()
    def initialise(self, sample: Tensor | None, random: Generator) -> None:
        """Standardise to a sample of vectors, and draw the first weights as torch would."""
        if self.vectors and sample is not None:
            variance = sample.var(0, correction=0)
            self.vectors.mean.copy_(sample.mean(0))
            self.vectors.deviation.copy_((variance + 1e-3 * variance.mean() + 1e-12).sqrt())
        for layer in self.modules():
            match layer:
                case nn.Linear():
                    bound = 0 if layer is self.skip else layer.in_features**-0.5
                case nn.LSTM():
                    bound = layer.hidden_size**-0.5
                case nn.Embedding():
                    bound = 1
                case _:
                    continue
            for weight in layer.parameters():
                weight.copy_(torch.from_numpy(random.uniform(-bound, bound, weight.shape)))
        if self.embeddings:
            rows = self.embeddings.weight[1:]
            rows.copy_(torch.from_numpy(random.uniform(-0.1, 0.1, rows.shape)))

    def forward(self, batch: Batch, random: Generator | None = None) -> Tensor:
        """[N, K]: the emission scores; with `random`, under the noise and dropout of training.

        torch's own generator is not used, because other threads may be training too.
        """
        emissions: Tensor = self.features(batch.features, random) + self.bias
        vectors = self.vectors(batch.vectors, random) if self.vectors else None
        if self.skip:
            emissions = emissions + self.skip(vectors)
        if self.context and self.output:
            grid = Grid(batch.offsets)
            rows = self._read(vectors, batch.embedded, random)
            if self.spellings:
                rows = self._dropped(
                    torch.cat([rows, self.spellings(*batch.spellings or ())], 1), grid, random
                )
            if words := batch.words:
                of_words = self.vectors(words.vectors, random) if self.vectors else None
                read = self._read(of_words, words.embedded, random)
                states = self.context(rows, grid, read, words.first, words.last)
            else:
                states = self.context(rows, grid)
            emissions = emissions + self.output(self._dropped(states, grid, random))
        return emissions

    def _read(self, vectors: Tensor | None, embedded: Tensor, random: Generator | None) -> Tensor:
        parts = [self.projection(vectors)] if self.projection else []
        return torch.cat(
            [*parts, *([self.embeddings(embedded, random)] if self.embeddings else [])], 1
        )

    def _dropped(self, rows: Tensor, grid: Grid, random: Generator | None) -> Tensor:
        """Locked dropout: one mask for all the tokens of a sentence."""
        if random is None:
            return rows
        masks = dropout_mask((len(grid.lengths), rows.shape[1]), self._kept, random)
        return rows * masks[grid.owners].to(rows.device)


def _context(
    recipe: Recipe, inputs: int
) -> Recurrent | Attending | Convolutional | LatticeLSTM | None:
    match recipe.context:
        case "lstm":
            return Recurrent(inputs, recipe.hidden, directions=1)
        case "bilstm":
            return Recurrent(inputs, recipe.hidden)
        case "attention":
            return Attending(inputs, recipe.hidden)
        case "cnn":
            return Convolutional(inputs, recipe.hidden)
        case "lattice":
            return LatticeLSTM(inputs, inputs - _SPELLING, recipe.hidden)
    return None


class _Standardised(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, noise: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self._noise = noise

    def forward(self, vectors: Tensor, random: Generator | None) -> Tensor:
        vectors = torch.addcmul(-self.mean / self.deviation, vectors, 1 / self.deviation)
        if random is None:
            return vectors
        noise = _noise_rows(len(self.mean), vectors.device)
        rows = torch.from_numpy(random.integers(len(noise), size=len(vectors))).to(vectors.device)
        return vectors.add_(noise.index_select(0, rows), alpha=self._noise)


class _Spellings(nn.Module):
    """A convolution over each distinct word's characters, and its highest values."""

    def __init__(self) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTERS, _CHARACTER_EMBEDDING)
        self.filters = nn.Linear(3 * _CHARACTER_EMBEDDING, _SPELLING)

    def forward(self, characters: Tensor, places: Tensor) -> Tensor:
        triples = nn.functional.pad(characters, (1, 1)).unfold(1, 3, 1)  # [words, length, 3]
        embedded = self.characters.weight.index_select(0, triples.flatten())
        found = self.filters(embedded.view(*characters.shape, -1))
        highest: Tensor = found.masked_fill(characters[:, :, None] == 0, -1e4).max(1).values
        return highest.tanh().index_select(0, places)


@cache
def _noise_rows(width: int, device: torch.device) -> Tensor:
    """Drawing rows from a table is several times quicker than drawing each number."""
    return torch.randn(8192, width, generator=torch.Generator().manual_seed(0)).to(device)
