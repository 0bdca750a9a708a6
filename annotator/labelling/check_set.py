"""Which sentences are held out from training, to score and gate models."""

from collections.abc import Sequence

from django.db.models import Max, QuerySet

from annotator.database.prepared import first_of, prepared
from annotator.database.rows import save_fields
from annotator.exchange.models import Import
from annotator.labelling.models import Sentence
from annotator.labelling.queries import (
    has_gold_twin,
    may_be_checked,
    published_sentences,
    random_draws,
    tally,
)
from annotator.projects.models import Project

DRAWN_LAST = 2**62
"""Random draws take the lowest digests first, so models may read the texts from here on."""

_DRAWN_AT_ONCE = 2000  # keeps each transaction short


def is_draw_due(project: Project) -> bool:
    def is_due_at(percent: int) -> bool:
        return (project.handed_out + 1) * percent // 100 > project.handed_out * percent // 100

    # Which of the two holds takes a query, and mostly neither is due.
    either = is_due_at(project.check_percent) or is_due_at(project.later_check_percent)
    return either and is_due_at(_percent(project))


def draw_at_random(project: Project) -> Sentence | None:
    sentence = first_of(_next_draw(project))
    if sentence is not None:
        _hold_out(project, sentence)
    return sentence


@prepared
def _next_draw(project: Project) -> QuerySet[Sentence]:
    return random_draws(project)[:1]


def draw_in_turn(project: Project, sentence: Sentence) -> bool:
    """Put the sentence whose turn it is in the check set, if no model has learned from it."""
    unread = project.order == Project.Order.DOCUMENT or sentence.digest < DRAWN_LAST
    drawn = unread and may_be_checked(project, Sentence.objects.filter(pk=sentence.pk)).exists()
    if drawn:
        _hold_out(project, sentence)
    return drawn


def _hold_out(project: Project, sentence: Sentence) -> None:
    twins = Sentence.objects.filter(
        project=project, state=Sentence.State.OPEN, digest=sentence.digest
    )
    twins.update(in_check_set=True)
    # The hash's last digits are as good as dice, and independent of the order it gives.
    lucky = sentence.digest % 100 < project.blind_percent
    sentence.in_check_set, sentence.blind = (
        True,
        lucky and project.handed_out >= project.blind_after,
    )
    save_fields(sentence, "blind")


def draw_from_import(project: Project, sources: Sequence[Import]) -> None:
    """Put a random share of hidden imports' gold in the check set."""
    if _has_dev_gold(project):
        return
    arrived, room = sum(source.done for source in sources), _room(project)
    early = min(arrived, room * 100 // project.check_percent) if project.check_percent else 0
    late = arrived - early if project.check_percent or not room else 0
    # What earlier gold left over in rounding, so that many small imports give their share too.
    carried = tally(project).done * _percent(project) % 100
    wanted = (carried + early * project.check_percent + late * project.later_check_percent) // 100
    eligible = Sentence.objects.filter(
        ~has_gold_twin(project), project=project, state=Sentence.State.DONE, source__in=sources
    )
    last = eligible.order_by("digest")[:wanted].aggregate(last=Max("digest"))["last"]
    drawn = (
        []
        if last is None
        else sorted(eligible.filter(digest__lte=last).values_list("pk", flat=True))
    )
    for first in range(0, len(drawn), _DRAWN_AT_ONCE):
        Sentence.objects.filter(pk__in=drawn[first : first + _DRAWN_AT_ONCE]).update(
            in_check_set=True
        )


def prefer_dev_split(project: Project) -> None:
    """Once a corpus's own dev split is in, its train split gives its share back."""
    if _has_dev_gold(project):
        train = project.imports.filter(split=Import.Split.TRAIN)
        drawn = Sentence.objects.filter(project=project, in_check_set=True, source__in=train)
        drawn.update(in_check_set=False)


def _has_dev_gold(project: Project) -> bool:
    return project.imports.filter(published=True, split=Import.Split.DEV, done__gt=0).exists()


def _percent(project: Project) -> int:
    is_full = not project.check_size or _held_at(project, place=project.check_size)
    return project.later_check_percent if is_full else project.check_percent


def _room(project: Project) -> int:
    return project.check_size - _held(project)[: project.check_size].count()


@prepared
def _held_at(project: Project, *, place: int) -> QuerySet[Sentence, int]:
    return _held(project).values_list("pk", flat=True)[place - 1 : place]


def _held(project: Project) -> QuerySet[Sentence]:
    return published_sentences(project).filter(in_check_set=True)
