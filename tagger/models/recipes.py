"""The named ways to build and train a tagger."""

from dataclasses import dataclass

from tagger.errors import TaggerError


@dataclass(frozen=True)
class Recipe:
    name: str
    uses_encoder: bool
    learning_rate: float
    feature_learning_rate: float
    epochs: int
    min_steps: int
    max_steps: int
    """Passed only where one epoch takes more."""
    dropout: float
    feature_dropout: float
    miss_cost: float
    """The margin against tagging an entity's token O."""
    batch_size: int = 16


QUICK = Recipe(
    "quick",
    uses_encoder=True,
    learning_rate=4e-3,
    feature_learning_rate=2e-2,
    epochs=12,
    min_steps=100,
    max_steps=500,
    dropout=0.4,
    feature_dropout=0.3,
    miss_cost=2.0,
)
FEATURES = Recipe(
    "features",
    uses_encoder=False,
    learning_rate=5e-2,
    feature_learning_rate=1e-1,
    epochs=15,
    min_steps=150,
    max_steps=1500,
    dropout=0.0,
    feature_dropout=0.3,
    miss_cost=2.0,
)
RECIPES = {recipe.name: recipe for recipe in (QUICK, FEATURES)}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise TaggerError(f'There is no recipe "{name}". Choose from {", ".join(RECIPES)}.')
    return RECIPES[name]
