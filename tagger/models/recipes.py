"""The named ways to build and train a tagger: inputs, a context and a decoder. Imports no torch."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Literal

from tagger.errors import TaggerError
from tagger.messages import Message

FROM_ENCODER = "encoder"
"""Given for a file of word vectors, it has them derived from the pretrained encoder."""


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    feature_learning_rate: float
    epochs: float
    min_steps: int
    max_steps: int
    """Passed only where `min_epochs` take more."""
    min_epochs: int = 3
    batch_size: int = 32
    warm_up: float = 0.0
    encoder_learning_rate: float = 0.0
    embedding_learning_rate: float = 0.0

    def steps(self, sentences: int) -> int:
        epoch = ceil(sentences / self.batch_size)
        most = max(self.max_steps, self.min_epochs * epoch)
        return max(ceil(min(self.epochs * epoch, most)), self.min_steps)


@dataclass(frozen=True)
class Recipe:
    name: str
    about: Message
    schedule: Schedule
    features: Literal["none", "few", "many", "word classes"] = "many"
    """Which templates are wired straight to the output."""
    inputs: Literal["encoder", "embeddings"] | None = None
    context: Literal["lstm", "bilstm", "cnn", "lattice", "attention"] | None = None
    decoder: Literal["crf", "softmax", "memm"] = "crf"
    learning: Literal["gradient", "counting", "phrases", "nothing"] = "gradient"
    hidden: int = 100
    encoder_depth: int | None = None
    """How many of the encoder's layers to keep; None is all."""
    fine_tuning: Schedule | None = None
    frozen: "Recipe | None" = None
    """What a round is, over the encoder that this recipe has fine-tuned."""
    masked: bool = True
    """Whether illegal BIO is impossible, or has to be learned."""
    noise: float = 1.0
    """The deviation of the noise that training adds to standardised vectors."""
    dropout: float = 0.3
    feature_dropout: float = 0.3
    miss_cost: float = 3.0
    """The margin against tagging an entity's token O."""
    mistake_cost: float = 1.0
    """The margin against any other wrong tag."""

    @property
    def uses_encoder(self) -> bool:
        return self.inputs == "encoder"

    @property
    def only_matches(self) -> bool:
        return self.learning in ("phrases", "nothing")

    @property
    def in_rounds(self) -> "Recipe":
        return self.frozen or self

    @property
    def over_static_vectors(self) -> "Recipe":
        """They are dense, so they want smaller steps, and more of them."""
        own = self.schedule
        slower = replace(
            own,
            learning_rate=own.learning_rate / 3,
            epochs=2 * own.epochs,
            max_steps=2 * own.max_steps,
        )
        return replace(self, schedule=slower)

    def is_like(self, other: "Recipe") -> bool:
        """Whether their networks are the same, so that one can go on from the other."""
        return self.in_rounds.name == other.in_rounds.name

    @property
    def tuned(self) -> "Recipe | None":
        """The recipe that fine-tunes the encoder for this one's rounds, if any does."""
        if self.name == QUICK.name:
            return RECIPES[THOROUGH.name]
        return self if self.fine_tuning else None


QUICK = Recipe(
    "quick",
    Message("a BiLSTM-CRF over a frozen encoder"),
    Schedule(8e-3, 1e-2, epochs=12, min_steps=70, max_steps=400),
    features="few",
    inputs="encoder",
    context="bilstm",
    hidden=64,
)
CRF = Recipe(
    "crf",
    Message("a linear chain over feature templates"),
    Schedule(2e-2, 0.3, epochs=10, min_steps=200, max_steps=5000),
    feature_dropout=0.4,
    miss_cost=6.0,
    mistake_cost=3.0,
)
BILSTM_CRF = Recipe(
    "bilstm-crf",
    Message("a BiLSTM-CRF over word and character embeddings"),
    Schedule(6e-3, 0.05, epochs=10, min_steps=300, max_steps=4500, embedding_learning_rate=0.3),
    inputs="embeddings",
    context="bilstm",
    noise=0.3,
    dropout=0.4,
    feature_dropout=0.5,
    mistake_cost=2.0,
)


def _like(base: Recipe, name: str, about: Message, **changes: object) -> Recipe:
    return replace(base, name=name, about=about, **changes)  # type: ignore[arg-type]


COMPACT = _like(
    QUICK, "compact", Message("a BiLSTM-CRF over four layers of a frozen encoder"), encoder_depth=4
)
THOROUGH = _like(
    QUICK,
    "thorough",
    Message("a BiLSTM-CRF over a fine-tuned encoder"),
    fine_tuning=Schedule(
        learning_rate=1e-3,
        feature_learning_rate=1e-3,
        encoder_learning_rate=4e-5,
        epochs=3,
        min_steps=100,
        max_steps=400,
        min_epochs=1,
        batch_size=16,
        warm_up=0.1,
    ),
    frozen=QUICK,
)
FEATURES = Recipe(
    "features",
    Message("a linear chain over a few features, for few labels"),
    Schedule(1e-1, 5e-2, epochs=15, min_steps=150, max_steps=1500, batch_size=16),
    features="few",
    feature_dropout=0.4,
    miss_cost=7.0,
    mistake_cost=2.0,
)
_FROZEN_BERT_CRF = _like(
    QUICK, "frozen-bert-crf", Message("a CRF over a frozen encoder"), features="none", context=None
)
_FAMILY = (
    _like(
        CRF,
        "rules",
        Message("regular expressions and token patterns"),
        features="none",
        learning="nothing",
    ),
    _like(
        CRF, "dictionary", Message("the longest known phrase"), features="none", learning="phrases"
    ),
    _like(
        CRF, "hmm", Message("a hidden Markov model"), features="word classes", learning="counting"
    ),
    _like(
        CRF,
        "memm",
        Message("a maximum-entropy Markov model"),
        decoder="memm",
        miss_cost=0,
        mistake_cost=0,
    ),
    CRF,
    _like(BILSTM_CRF, "lstm", Message("an LSTM with a softmax"), context="lstm", decoder="softmax"),
    _like(BILSTM_CRF, "bilstm", Message("a BiLSTM with a softmax"), decoder="softmax"),
    _like(BILSTM_CRF, "lstm-crf", Message("a CRF over a one-way LSTM"), context="lstm"),
    BILSTM_CRF,
    _like(BILSTM_CRF, "cnn-crf", Message("a CRF over convolutions"), context="cnn"),
    _like(
        BILSTM_CRF,
        "lattice-lstm-crf",
        Message("a BiLSTM-CRF over Chinese characters and the words that they form"),
        context="lattice",
    ),
    _like(
        BILSTM_CRF,
        "attention-bilstm-crf",
        Message("a BiLSTM-CRF with self-attention"),
        context="attention",
    ),
    _like(
        _FROZEN_BERT_CRF,
        "bert-crf",
        Message("a CRF straight over a fine-tuned encoder"),
        fine_tuning=THOROUGH.fine_tuning,
        frozen=_FROZEN_BERT_CRF,
    ),
)
RECIPES = {recipe.name: recipe for recipe in (QUICK, COMPACT, THOROUGH, FEATURES, *_FAMILY)}
COMPARED = ("dictionary", "hmm", "features", "crf", "bilstm-crf", "compact", "quick")
"""What a comparison tries unless told otherwise: one of each kind that trains in minutes."""


def recipe_named(name: str) -> Recipe:
    if recipe := (RECIPES | {_FROZEN_BERT_CRF.name: _FROZEN_BERT_CRF}).get(name.strip().lower()):
        return recipe
    raise TaggerError(
        'There is no recipe "{name}". Choose from {choices}.', name=name, choices=", ".join(RECIPES)
    )
