"""The survey job: agreement, proposed resolutions, each person's work, and the phrases."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import mean
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Model

from annotator.database.rows import as_json, insert_rows
from annotator.jobs.runs import Run
from annotator.labelling.models import Mention, Revision, Sentence
from annotator.labelling.queries import answers_to, for_tagger, published_among
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.review.models import Disagreement, Phrase, Proposal, Survey
from annotator.review.surveys import stamp_of
from tagger.messages import Message, Paragraph
from tagger.scoring.agreement import Agreement, Overlap, differences
from tagger.scoring.consensus import Consensus
from tagger.text import documents

_BATCH = 2000
# Sentences with one answer only add to what is known of phrases.
_MOST_SINGLE = 20_000
_PACE_FROM = 200


def run_survey(run: Run) -> Message:
    project, began = run.job.project, time.monotonic()
    labels, last = Labels(project), Revision.objects.aggregate(last=Max("pk", default=0))["last"]
    survey = project.surveys.create(stamp=stamp_of(project), last_revision=last)
    done, answered = Counter[str](), list[tuple[Sentence, documents.Sentence]]()
    for count, (row, sentence) in enumerate(_answered(project, labels)):
        run.progress("Counting", 0)
        done.update(list(sentence.answers or ()))
        if len(sentence.answers or ()) > 1 or count < _MOST_SINGLE:
            answered.append((row, sentence))
    consensus = Consensus.learned_from([sentence for _, sentence in answered])
    _write(
        run,
        survey,
        Proposal,
        ("sentence", "spans", "doubts_gold"),
        _proposals(project, labels, consensus, answered),
    )

    overall, blind, confused, differing = Agreement(), Agreement(), Counter[tuple[str, str]](), []
    for row, sentence in answered:
        if len(answers := sentence.answers or {}) > 1:
            for agreement in (overall, blind) if row.blind else (overall,):
                agreement.add(answers, sentence.token_ranges())
            found = set(differences(answers))
            confused.update({(one.label, one.other_label) for one in found})
            differing += [(row.pk, *one) for one in found]
    _write(
        run,
        survey,
        Disagreement,
        ("sentence", "first", "second", "label", "other_label"),
        differing,
    )
    _write(run, survey, Phrase, ("text", "counts", "total", "others"), _phrases(project, labels))

    survey.reliabilities = consensus.people
    survey.figures = {
        "people": _people(project, done, overall, blind, consensus),
        "all": _figures(overall),
        "blind": _figures(blind),
        "confused": [{"labels": pair, "sentences": n} for pair, n in confused.most_common()],
    }
    survey.seconds = time.monotonic() - began
    with run.publishing():
        survey.save()
    _delete(project.surveys.filter(pk__lt=survey.pk))
    return Paragraph()


def _answered(project: Project, labels: Labels) -> Iterator[tuple[Sentence, documents.Sentence]]:
    """Latest first."""
    named = project.revisions.filter(user__isnull=False), project.revisions.exclude(annotator="")
    ids = sorted(
        {pk for rows in named for pk in rows.values_list("sentence", flat=True)}, reverse=True
    )
    for first in range(0, len(ids), _BATCH):
        batch = ids[first : first + _BATCH]
        answers = answers_to(batch, labels)
        for row in published_among(project, batch).defer("columns"):
            if answers.get(row.pk):
                sentence = for_tagger(row, labels)
                sentence.answers = answers[row.pk]
                yield row, sentence


def _proposals(
    project: Project,
    labels: Labels,
    consensus: Consensus,
    answered: Iterable[tuple[Sentence, documents.Sentence]],
) -> Iterator[tuple[int, str | None, bool]]:
    """For disputes, and for answers that nobody disputes but that the rest of the team's belie."""
    rulings = project.revisions.filter(user__isnull=False, is_ruling=True)
    ruled = set(rulings.values_list("sentence", flat=True))
    for row, sentence in answered:
        is_unchecked = row.pk not in ruled and all(
            own == sentence.spans for own in (sentence.answers or {}).values()
        )
        if row.state == Sentence.State.DISPUTED or (is_unchecked and consensus.people):
            known = sentence.known_labels
            spans = [s for s in consensus.propose(sentence) if known is None or s.label in known]
            if spans != sentence.spans:
                yield row.pk, as_json(labels.pack(spans)), is_unchecked


def _people(
    project: Project, done: Counter[str], overall: Agreement, blind: Agreement, consensus: Consensus
) -> list[dict[str, Any]]:
    work = project.revisions.filter(user__isnull=False, is_ruling=False, active_ms__gt=0)
    times = defaultdict[str, list[int]](list)
    for name, active_ms in (
        work.order_by("pk").values_list("user__username", "active_ms").iterator()
    ):
        times[name].append(active_ms or 0)
    return [
        {
            "name": name,
            "done": count,
            "seconds": mean(times[name][-_PACE_FROM:]) / 1000 if times[name] else None,
            "agreement": overall.people[name].f1,
            "blind_agreement": blind.people[name].f1,
            "reliability": consensus.people[name].accuracy if name in consensus.people else None,
        }
        for name, count in done.most_common()
    ]


def _figures(agreement: Agreement) -> dict[str, Any]:
    def described(overlap: Overlap) -> dict[str, Any]:
        return {"f1": overlap.f1, "sentences": overlap.sentences}

    pairs = sorted(agreement.pairs.items(), key=lambda item: -item[1].sentences)
    return {
        "sentences": agreement.sentences,
        "f1": agreement.overall.f1,
        "alpha": agreement.alpha,
        "pairs": [{"people": pair} | described(overlap) for pair, overlap in pairs],
        "labels": [{"label": n} | described(agreement.labels[n]) for n in sorted(agreement.labels)],
    }


def _phrases(project: Project, labels: Labels) -> Iterator[tuple[str, str | None, int, int]]:
    mentions = Mention.objects.filter(label__in=labels.rows)
    if hidden := list(project.imports.filter(published=False)):
        mentions = mentions.exclude(sentence__source__in=hidden)
    found = defaultdict[str, Counter[str]](Counter)
    for label, phrase, count in (
        mentions.values_list("label", "phrase").annotate(n=Count("*")).iterator()
    ):
        if name := labels.name_of(label):
            found[phrase][name] += count
    for phrase, counts in sorted(found.items(), key=lambda item: (-item[1].total(), item[0])):
        total = counts.total()
        yield phrase, as_json(counts.most_common()), total, total - max(counts.values())


def _write(
    run: Run,
    survey: Survey,
    model: type[Model],
    names: Sequence[str],
    rows: Iterable[tuple[Any, ...]],
) -> None:
    rest = iter(rows)
    while batch := list(islice(rest, _BATCH)):
        run.progress("Counting", 0.5)
        with transaction.atomic():
            insert_rows(model, names, batch, survey=survey)


def _delete(surveys: Iterable[Survey]) -> None:
    for survey in surveys:
        for rows in (survey.phrases, survey.disagreements, survey.proposals):
            while batch := list(rows.values_list("pk", flat=True)[:_BATCH]):
                rows.filter(pk__in=batch).delete()
        survey.delete()
