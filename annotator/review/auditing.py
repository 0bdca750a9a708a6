"""The job that ranks the gold by how likely it is to be wrong."""

from collections.abc import Sequence

from django.db.models import F
from django.utils import timezone

from annotator.jobs.runs import Run
from annotator.labelling.models import Revision
from annotator.labelling.queries import for_tagger, gold_sentences
from annotator.projects.labels import Labels
from annotator.review.models import Suspect
from annotator.training.encoders import ready_encoder
from annotator.training.gold import training_rows
from tagger.errors import TaggerError
from tagger.learning.auditing import audit
from tagger.learning.training import train
from tagger.messages import Message, Plural
from tagger.models.recipes import FEATURES, recipe_named
from tagger.models.tagger import Tagger
from tagger.progress import Progress
from tagger.text.documents import Sentence

_LEAST_GOLD = 30
_LEAST_STRENGTH = 0.3
_MOST_KEPT = 2000


def run_audit(run: Run) -> Message:
    project, began = run.job.project, timezone.now()
    labels, learned = Labels(project), list(training_rows(project))
    if len(learned) < _LEAST_GOLD:
        raise TaggerError("It takes about {count} gold sentences to tell.", count=2 * _LEAST_GOLD)
    # Held-out sentences are judged too, though no model learns from them.
    held_out = list(gold_sentences(project).exclude(pk__in=training_rows(project)).defer("columns"))
    # Several models are trained, so only a recipe that is quick and good at this will do.
    recipe = recipe_named(project.recipe)
    encoder = ready_encoder(run) if recipe.uses_encoder else None

    def trained(sentences: Sequence[Sentence], progress: Progress) -> Tagger:
        chosen = recipe.in_rounds if encoder else FEATURES
        return train(
            sentences, chosen, language=project.language, encoder=encoder, progress=progress
        )

    training, others = ([for_tagger(row, labels) for row in rows] for rows in (learned, held_out))
    found = audit(training, others, trained, run.progress)
    settled = set(project.suspects.filter(dismissed=True).values_list("sentence", flat=True))
    # A reviewer has looked at these and at the proposal, and has decided.
    looked_at = Revision.objects.filter(
        sentence__suspect__project=project, is_ruling=True, change=None
    )
    reviewed = project.suspects.filter(
        sentence__in=looked_at.values("sentence"), sentence__gold_at__gt=F("found_at")
    )
    settled.update(reviewed.values_list("sentence", flat=True))
    suspects = [
        Suspect(
            sentence=row,
            project=project,
            strength=one.strength,
            fix=labels.pack(one.fix),
            found_at=began,
        )
        for row, one in zip([*learned, *held_out], found, strict=True)
        if one.strength >= _LEAST_STRENGTH and row.pk not in settled
    ]
    suspects = sorted(suspects, key=lambda suspect: -suspect.strength)[:_MOST_KEPT]
    with run.publishing():
        reviewed.update(dismissed=True)
        project.suspects.filter(dismissed=False).delete()
        Suspect.objects.bulk_create(suspects, ignore_conflicts=True)
    return Plural("Found {count} likely mistake.", "Found {count} likely mistakes.", len(suspects))
