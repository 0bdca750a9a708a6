"""A prepared query gives what Django's own would."""

import random
from datetime import timedelta

import pytest
from django.db.models import Count, Q
from django.utils import timezone

from annotator.database.prepared import prepared
from annotator.models import Job, Sentence
from annotator.projects.operations import create_project
from tests.support import corpus


def rows_of(project, ids, least, text, before, *, newest_first):
    wanted = Q(pk__in=ids) | Q(pk__gt=least, gold_at__lt=before) | Q(text=text)
    rows = project.sentence_set.filter(wanted).select_related("project")
    return rows.order_by("-pk" if newest_first else "pk")[:7]


def counts_of(project, least):
    rows = Sentence.objects.filter(project=project, pk__gte=least)
    return rows.values_list("in_check_set").annotate(Count("pk")).order_by("in_check_set")


def test_any_arguments_give_the_rows_of_the_queryset(project, upload):
    other = create_project(None, "Other", slug="other")
    upload(corpus(20))
    upload(corpus(20, "zh"), into=other)
    ids, texts = zip(*Sentence.objects.values_list("pk", "text"), strict=True)
    pick, rows, counts = random.Random(0), prepared(rows_of), prepared(counts_of)

    def seen(found):
        return [(one.pk, one.gold, one.gold_at, one.project.slug) for one in found]

    for _ in range(150):
        owner, least = pick.choice([project, other]), pick.choice([*ids, 0, 2**40, 2**70])
        given = (
            owner,
            pick.sample(ids, pick.choice([0, 1, 2, 40])),
            least,
            pick.choice([*texts, "", "100%s ' OR 1=1", "2000000000"]),
            timezone.now() - timedelta(hours=pick.randrange(2)),
        )
        order = {"newest_first": pick.random() < 0.5}
        assert seen(rows(*given, **order)) == seen(rows_of(*given, **order))
        assert counts(owner, least) == list(counts_of(owner, least))


@pytest.mark.parametrize(
    "build",
    [lambda n: Job.objects.all()[:n], lambda n: Job.objects.filter(pk=n + 1)],
)
def test_an_argument_that_shapes_the_query_is_refused(db, build):
    with pytest.raises(TypeError):
        prepared(build)(3)
