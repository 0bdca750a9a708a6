"""What a round stands on: a recipe, an encoder, and perhaps a model from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from annotator.jobs.runs import Run
from annotator.projects.models import Project
from annotator.training.encoders import ready_encoder
from annotator.training.live import tagger_of
from annotator.training.models import TrainedModel
from annotator.training.operations import encoder_name
from tagger.errors import TaggerError
from tagger.learning.training import train
from tagger.models.folder import OWN_ENCODER
from tagger.models.recipes import FEATURES, Recipe, recipe_named
from tagger.models.tagger import Tagger
from tagger.progress import Progress
from tagger.text.documents import Sentence
from tagger.text.lexicon import Lexicon


@dataclass(frozen=True)
class Basis:
    recipe: Recipe
    encoder: str = ""
    tuner: TrainedModel | None = None
    """The model whose copy of the encoder it is."""
    start: TrainedModel | None = None

    def train(
        self, sentences: Sequence[Sentence], project: Project, lexicon: Lexicon, progress: Progress
    ) -> Tagger:
        named = self.encoder or settings.ENCODER
        return train(
            sentences,
            self.recipe,
            language=project.language,
            encoder=str(self.tuner.files() / OWN_ENCODER) if self.tuner else named,
            vectors=(settings.VECTORS or None) if self.recipe.inputs == "embeddings" else None,
            lexicon=lexicon,
            start=tagger_of(self.start) if self.start else None,
            progress=progress,
        )

    def is_under(self, model: TrainedModel) -> bool:
        """Whether a round may go on from this model."""
        is_own = not model.origin and model.version > (self.start.version if self.start else 0)
        has_encoder = (model.encoder, model.tuner) == (self.encoder, self.tuner)
        return is_own and has_encoder and self.recipe.is_like(model.made_by)


def basis_of_round(run: Run) -> Basis:
    project = run.job.project
    recipe = recipe_named(project.recipe).in_rounds
    if not (basis := started_basis(project, recipe)):
        encoder = ready_encoder(run) if recipe.uses_encoder else ""
        basis = Basis(FEATURES) if encoder is None else Basis(recipe, encoder)
    live, since = project.live_model, project.start_model_id or 0
    if live and live.tuner and live.tuner.pk > since and not live.tuner.origin:
        tuned = Basis(basis.recipe, basis.encoder, live.tuner)
        # If the tuned encoder's files are gone, the one that it was tuned from serves.
        if tuned.is_under(live) and _loads(live):
            return tuned
    return basis


def basis_of_long_run(project: Project, recipe: Recipe) -> Basis:
    """It may wait for its encoder to download."""
    encoder = encoder_name(project, recipe.name) if recipe.uses_encoder else ""
    return started_basis(project, recipe) or Basis(recipe, encoder)


def started_basis(project: Project, recipe: Recipe) -> Basis | None:
    """From the model that the project starts from, if this recipe can."""
    start = project.start_model
    if start and recipe.is_like(start.made_by) and _loads(start):
        return Basis(recipe, start.encoder, start.tuner, start)
    return None


def _loads(model: TrainedModel) -> bool:
    try:
        tagger_of(model)
    except TaggerError:
        return False
    return True
