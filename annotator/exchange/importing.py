"""The import job: all that can be read of its files arrives at once, or nothing does."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from django.db.models import Exists, OuterRef

from annotator.database.rows import refresh_statistics
from annotator.exchange.duplicates import Duplicates
from annotator.exchange.models import Import, ImportReport
from annotator.exchange.operations import ImportRequest
from annotator.exchange.reports import save_report
from annotator.exchange.staging import Stage
from annotator.exchange.undoing import discard_hidden
from annotator.exchange.uploads import remove_uploads
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.labelling.check_set import draw_from_import, prefer_dev_split
from annotator.labelling.models import Sentence
from annotator.labelling.queries import published_sentences, tally
from annotator.projects.access import lock_project
from annotator.projects.label_changes import add_labels
from annotator.projects.models import Project
from annotator.training.operations import request_training
from tagger.formats.files import read_files
from tagger.formats.report import Report
from tagger.formats.source import File
from tagger.messages import Message
from tagger.models.recipes import recipe_named
from tagger.text.documents import Document
from tagger.text.language import detect_language

_LANGUAGE_SAMPLE = 200
_MANY_SENTENCES = 5000


def warm_up() -> None:
    """Load the language detector, which takes about as long as importing 10,000 sentences."""
    detect_language(["a"])


def run_import(run: Run) -> Message:
    request = ImportRequest.model_validate(run.job.parameters)
    # A project runs one import at a time, so whatever is hidden was left by a run that died.
    discard_hidden(run.job.project)
    try:
        if ImportReport.objects.filter(job=run.job).exists():
            # By an attempt that died just after publishing.
            return Message("The files were imported.")
        with request.opened() as files:
            return _import_files(run, request, files)
    finally:
        if run.is_last_attempt():
            discard_hidden(run.job.project, run.job)
            remove_uploads(request.files)


def _import_files(run: Run, request: ImportRequest, files: Sequence[File]) -> Message:
    project, report = run.job.project, Report(request.strict)
    duplicates, splits = Duplicates(project), request.splits_of(files)
    stage = Stage(run.job, request.mode, duplicates)
    size = sum(file.size for file in files) or 1

    def new_documents() -> Iterator[tuple[str, Document]]:
        last, split, is_repeated = None, "", False
        for file, document in read_files(files, request.options_for(project), report):
            if file is not last:
                last, split = file, splits.get(file.name, "")
                is_repeated = duplicates.is_repeated(file, split)
            if is_repeated:
                stage.duplicate_count += len(document.sentences)
            else:
                yield split, document

    for split, group in groupby(new_documents(), itemgetter(0)):
        for _ in stage.write(split, map(itemgetter(1), group)):
            run.progress("Importing", report.bytes_read / size)
    if sum(source.sentences for source in stage.sources.values()) >= _MANY_SENTENCES:
        refresh_statistics()
    if Import.Split.DEV not in stage.sources:
        sources = [one for one in stage.sources.values() if one.split != Import.Split.TEST]
        draw_from_import(project, sources)
    report.notes["twins"] = _twins(project, list(stage.sources.values()))
    language = _language_of(project)
    with run.publishing():
        added = _publish(project, stage, request.labels, language)
        return save_report(run.job, request, report, stage, duplicates.digests, added)


def _twins(project: Project, sources: Sequence[Import]) -> int:
    """Sentences whose text is there already, looked up from the smaller side."""
    earlier = published_sentences(project).filter(state__in=Sentence.State.values)
    arrived = Sentence.objects.filter(source__in=sources)
    if sum(source.sentences for source in sources) < tally(project).sentences:
        return arrived.filter(Exists(earlier.filter(digest=OuterRef("digest")))).count()
    older = Sentence.objects.filter(source__in=project.imports.filter(published=True))
    same = Sentence.objects.filter(
        project=project, state__in=Sentence.State.values, digest__in=older.values("digest")
    )
    ids = {source.pk for source in sources}
    return sum(pk in ids for pk in same.values_list("source", flat=True).iterator())


def _language_of(project: Project) -> str:
    texts: list[tuple[int, str]] = []
    for state in (Sentence.State.OPEN, Sentence.State.DONE):
        shuffled = Sentence.objects.filter(project=project, state=state).order_by("digest")
        texts += shuffled.values_list("digest", "text")[:_LANGUAGE_SAMPLE]
    if project.language_given or not texts:
        return project.language
    return detect_language([text for _, text in sorted(texts)[:_LANGUAGE_SAMPLE]])


def _publish(project: Project, stage: Stage, labels: Sequence[str], language: str) -> list[str]:
    project, sources = lock_project(project), stage.sources.values()
    added = add_labels(None, project, [*labels, *sorted(stage.label_ids)])
    stage.complete_label_set(project)
    project.imports.filter(pk__in=[source.pk for source in sources]).update(published=True)
    prefer_dev_split(project)
    if not project.language_given:
        project.language = language
        project.save(update_fields=["language"])
    if any(source.done for source in sources):
        request_training(project)
    if project.revisions.exclude(annotator="").exists():
        request_job(project, Job.Kind.SURVEY)  # for the proposed resolutions
    if project.live_model_id:
        request_job(project, Job.Kind.SUGGEST)
    elif sources and recipe_named(project.recipe).uses_encoder:
        request_job(project, Job.Kind.ENCODER)
    return added
