"""Taking an import out again. A sentence that someone has answered or flagged always stays."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import Http404

from annotator.accounts.operations import Actor
from annotator.exchange.loading import id_batches
from annotator.exchange.models import Import, ImportReport
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.labelling.check_set import draw_from_import
from annotator.labelling.models import Flag, Mention, Revision, Sentence
from annotator.labelling.text_blocks import record_texts
from annotator.projects.access import lock_project, require_role
from annotator.projects.label_changes import retire_label
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training.operations import request_suggestions, request_training
from tagger.messages import Message, Plural

_BATCH = 500


@transaction.atomic
def undo_import(actor: Actor, project: Project, job_id: int) -> Job:
    """Its sentences are hidden at once, and the job that this returns deletes them."""
    require_role(actor, project, Role.MANAGER)
    lock_project(project)
    reports = ImportReport.objects.filter(job__project=project, job=job_id)
    if not reports.exists():
        raise Http404
    if reports.filter(undone=False).update(undone=True):
        project.imports.filter(job=job_id).update(published=False)
        project.reservations.filter(sentence__source__job=job_id).delete()
        project.predictions.filter(sentence__source__job=job_id).delete()
    return request_job(project, Job.Kind.UNDO, actor)


def run_undo(run: Run) -> Message:
    project = run.job.project
    discard_hidden(project)
    reports = ImportReport.objects.filter(job__project=project, undone=True).exclude(
        added_labels=[]
    )
    for report in reports:
        # A later import may suggest these labels, which no mention would show.
        if not project.imports.filter(job__gt=report.pk, job__report__undone=False).exists():
            _retire_unused(project, report.added_labels)
    reports.update(added_labels=[])
    if not Sentence.objects.filter(project=project, in_check_set=True).exists():
        # The dev split that stood in for them has gone.
        draw_from_import(project, list(project.imports.filter(split=Import.Split.TRAIN)))
    request_training(project)
    request_suggestions(project)
    if kept := sum(
        project.imports.filter(job__report__undone=True).values_list("sentences", flat=True)
    ):
        return Plural(
            "The import is undone. {count} sentence that people have worked on stays.",
            "The import is undone. {count} sentences that people have worked on stay.",
            kept,
        )
    return Message("The import is undone.")


def discard_hidden(project: Project, job: Job | None = None) -> None:
    hidden = project.imports.filter(published=False)
    for source in hidden.filter(job=job) if job else hidden:
        _delete_untouched(source)
        with transaction.atomic():
            if not source.document_set.update(text_digest=0, labelled_digest=0):
                source.delete()
            # Otherwise a cancelled run has written once more, and will clear up after itself.
            elif ImportReport.objects.filter(job=source.job_id, undone=True).exists():
                left = source.sentence_set.exclude(state=Sentence.State.RETIRED)
                source.published, source.sentences, source.done, source.entities = (
                    True,
                    left.count(),
                    0,
                    {},
                )
                source.count_gold(left.values_list("gold", flat=True))
                source.save()
                source.textblock_set.all().delete()
                for ids in id_batches(left):
                    texts = dict(Sentence.objects.filter(pk__in=ids).values_list("pk", "text"))
                    record_texts(source.pk, list(texts), list(texts.values()))


def _delete_untouched(source: Import) -> None:
    answered = Exists(
        Revision.objects.filter(
            sentence=OuterRef("pk"), user__isnull=False, spans__isnull=False, change=None
        )
    )
    flagged = Exists(Flag.objects.filter(sentence=OuterRef("pk")))
    in_use = Exists(Sentence.objects.filter(document=OuterRef("pk")))
    for rows, untouched in (
        (source.sentence_set, ~answered & ~flagged),
        (source.document_set, ~in_use),
    ):
        ids, last = rows.order_by("pk").values_list("pk", flat=True), 0
        while batch := list(ids.filter(pk__gt=last)[:_BATCH]):
            with transaction.atomic():
                lock_project(source.project)  # as a save does, so that none slips in between
                rows.model.objects.filter(untouched, pk__in=batch).only("pk").delete()
            last = batch[-1]


def _retire_unused(project: Project, label_ids: list[int]) -> None:
    """Left in use, they would make all earlier gold look incomplete."""
    project.refresh_from_db()
    labels = Labels(project)
    for label in [label for label in labels.all if label.pk in label_ids]:
        is_described = label.description or label.examples or label.dictionary_set.exists()
        if not (
            is_described or Mention.objects.filter(label__in=labels.ids_of(label.name)).exists()
        ):
            retire_label(None, label)
