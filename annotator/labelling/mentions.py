"""The phrases in the gold: how each has been labelled, and how much a label is used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, QuerySet

from annotator.bulk import insert_rows
from annotator.labelling.models import MAX_PHRASE_LENGTH, Mention, Sentence
from annotator.labelling.queries import held_out_imports
from annotator.projects.labels import Labels, StoredSpans
from annotator.projects.models import Label, Project

_EXAMPLES = 6


def record_mentions(gold: Iterable[tuple[int, str, StoredSpans | None]]) -> None:
    """From sentences' ids, texts and gold."""
    rows = [
        (pk, label, text[start:end][:MAX_PHRASE_LENGTH])
        for pk, text, spans in gold
        for start, end, label in spans or ()
    ]
    insert_rows(Mention, ("sentence", "label", "phrase"), rows)


def precedents(sentence: Sentence, phrases: Sequence[str]) -> dict[str, Counter[str]]:
    """How often other sentences' gold gives each phrase each label. A blind sentence gets none."""
    if sentence.blind:
        return {}
    labels, found = Labels(sentence.project), defaultdict[str, Counter[str]](Counter)
    mentions = _helpful(sentence.project).filter(label__in=labels.rows, phrase__in=phrases)
    counts = (
        mentions.exclude(sentence=sentence)
        .values_list("phrase", "label")
        .annotate(times=Count("*"))
    )
    for phrase, label, count in counts:
        if name := labels.name_of(label):
            found[phrase][name] += count
    return found


def commonest_phrases(project: Project, labels: Labels) -> dict[Label, list[str]]:
    mentions = _helpful(project).values_list("phrase").annotate(times=Count("*"))
    ordered = mentions.order_by("-times", "phrase")
    return {
        label: [row[0] for row in ordered.filter(label=label)[:_EXAMPLES]] for label in labels.all
    }


def entity_counts(labels: Labels) -> Counter[Label]:
    """By label in use, with those merged into it, and by retired label."""
    counts = Counter[Label]()
    for pk, count in (
        Mention.objects.filter(label__in=labels.rows)
        .values_list("label")
        .annotate(times=Count("*"))
    ):
        counts.update(
            dict.fromkeys({labels.rows[pk], labels.current(pk) or labels.rows[pk]}, count)
        )
    return counts


def sentences_with(label: Label, labels: Labels) -> int:
    merged = [pk for pk in labels.rows if labels.current(pk) == label]
    return Mention.objects.filter(label__in=merged).values("sentence").distinct().count()


def _helpful(project: Project) -> QuerySet[Mention]:
    held_out = held_out_imports(project)
    return (
        Mention.objects.exclude(sentence__source__in=held_out)
        if held_out
        else Mention.objects.all()
    )
