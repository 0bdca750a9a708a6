"""The phrases in the gold: how each has been labelled, and how much a label is used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.database.prepared import prepared
from annotator.database.rows import insert_rows
from annotator.labelling.models import MAX_PHRASE_LENGTH, Mention, Sentence
from annotator.labelling.queries import held_out_imports
from annotator.projects.labels import Labels, StoredSpans
from annotator.projects.models import Label, Project

_EXAMPLES = 6
_LATEST_SENTENCES = 2000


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
    for phrase, label, count in _counts(sentence.project, sentence, [*labels.rows], [*phrases]):
        if name := labels.name_of(label):
            found[phrase][name] += count
    return found


@prepared
def _counts(
    project: Project, apart_from: Sentence, labels: list[int], phrases: list[str]
) -> QuerySet[Mention, tuple[str, int, int]]:
    mentions = _helpful(project).filter(label__in=labels, phrase__in=phrases)
    others = mentions.exclude(sentence=apart_from)
    return others.values_list("phrase", "label").annotate(times=Count("*"))


def commonest_phrases(project: Project, labels: Labels) -> dict[Label, list[str]]:
    """In the latest gold, so that it takes no longer as the gold grows."""
    latest = Sentence.objects.filter(project=project, gold_at__isnull=False).order_by("-gold_at")
    mentions = _helpful(project).filter(sentence__in=latest.values("pk")[:_LATEST_SENTENCES])
    found = defaultdict[Label | None, Counter[str]](Counter)
    for label, phrase in mentions.values_list("label", "phrase"):
        found[labels.current(label)][phrase] += 1
    return {label: [p for p, _ in found[label].most_common(_EXAMPLES)] for label in labels.all}


def entity_counts(project: Project, labels: Labels) -> Counter[Label]:
    """By label in use, with those merged into it, and by retired label."""
    counts = Counter[Label]()
    for entities in project.imports.filter(published=True).values_list("entities", flat=True):
        for key, count in entities.items():
            if label := labels.rows.get(int(key)):
                counts.update(dict.fromkeys({label, labels.current(label.pk) or label}, count))
    return counts


def _helpful(project: Project) -> QuerySet[Mention]:
    held_out = held_out_imports(project)
    # Where nothing is held out, no mention's sentence has to be read.
    is_held_out = Sentence.objects.filter(pk=OuterRef("sentence"), source__in=held_out)
    return Mention.objects.filter(~Exists(held_out) | ~Exists(is_held_out))
