"""The named ways to build and train a tagger. Imports no torch."""

from dataclasses import dataclass, replace
from math import ceil

from tagger.errors import TaggerError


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

    def steps(self, sentences: int) -> int:
        epoch = ceil(sentences / self.batch_size)
        most = max(self.max_steps, self.min_epochs * epoch)
        return max(ceil(min(self.epochs * epoch, most)), self.min_steps)


@dataclass(frozen=True)
class Recipe:
    name: str
    schedule: Schedule
    uses_encoder: bool = True
    encoder_depth: int | None = None
    """How many of the encoder's layers to keep; None is all."""
    fine_tuning: Schedule | None = None
    noise: float = 1.0
    """The deviation of the noise that training adds to standardised vectors."""
    dropout: float = 0.3
    feature_dropout: float = 0.3
    miss_cost: float = 3.0
    """The margin against tagging an entity's token O."""
    mistake_cost: float = 1.0
    """The margin against any other wrong tag."""


QUICK = Recipe("quick", Schedule(8e-3, 1e-2, epochs=12, min_steps=70, max_steps=400))
COMPACT = replace(QUICK, name="compact", encoder_depth=4)
THOROUGH = replace(
    QUICK,
    name="thorough",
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
)
FEATURES = Recipe(
    "features",
    Schedule(1e-1, 5e-2, epochs=15, min_steps=150, max_steps=1500, batch_size=16),
    uses_encoder=False,
    feature_dropout=0.4,
    miss_cost=7.0,
    mistake_cost=2.0,
)
RECIPES = {recipe.name: recipe for recipe in (QUICK, COMPACT, THOROUGH, FEATURES)}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise TaggerError(
            'There is no recipe "{name}". Choose from {choices}.',
            name=name,
            choices=", ".join(RECIPES),
        )
    return RECIPES[name]
