"""The import job: all of its files arrive, or none does."""

import hashlib
from collections.abc import Sequence
from io import BufferedReader
from typing import BinaryIO, cast

from django.db.models import Exists, OuterRef, QuerySet

from annotator.exchange.models import Import
from annotator.exchange.operations import ImportFile, ImportRequest, remove_uploads
from annotator.exchange.staging import Stage, discard
from annotator.jobs.models import Job
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run
from annotator.labelling.check_set import draw_from_import, prefer_dev_split
from annotator.labelling.models import Sentence
from annotator.labelling.queries import published_sentences
from annotator.projects.access import lock_project
from annotator.projects.label_changes import add_labels
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.formats.files import open_file, read_documents
from tagger.formats.reading import ReadOptions
from tagger.messages import Message, Paragraph, Plural
from tagger.text.language import detect_language
from tagger.text.spans import clean_label

_LANGUAGE_SAMPLE = 200


def run_import(run: Run) -> Message:
    request = ImportRequest.model_validate(run.job.parameters)
    project = run.job.project
    # A project runs one import at a time, so whatever is hidden was left by a run that died.
    discard(project.imports.filter(published=False))
    try:
        if run.job.import_set.exists():
            # By an attempt that died just after publishing.
            report = Message("The files were imported.")
        else:
            report = _import_files(run, request)
    except Exception:
        remove_uploads(request.files)
        raise
    remove_uploads(request.files)
    return report


def _import_files(run: Run, request: ImportRequest) -> Message:
    project = run.job.project
    known = frozenset([*Labels(project).ids, *map(clean_label, request.labels)])
    options = ReadOptions(
        format=request.format,
        encoding=request.encoding,
        language=project.language if project.language_given else None,
        ignore_labels=request.mode == Import.Mode.TEXT,
        allowed_labels=None if request.accept_new_labels else known,
    )
    stage = Stage(project)
    try:
        report = []
        for file in request.files:
            with open_file(file.path) as content:  # once, since a pipe cannot be read again
                report.append(_stage_file(run, stage, file, content, request, options))
        if request.split not in (Import.Split.DEV, Import.Split.TEST):
            draw_from_import(project, stage.sources)
        language = _language_of(project)
        with run.publishing():
            added = _publish(project, stage, request.labels, language)
    except BaseException:
        discard(_rows(stage.sources).filter(published=False))
        raise
    if added:
        report.append(Message("New labels: {labels}.", labels=", ".join(added)))
    return Paragraph(report)


def _stage_file(
    run: Run,
    stage: Stage,
    file: ImportFile,
    content: BinaryIO,
    request: ImportRequest,
    options: ReadOptions,
) -> Message:
    digest = hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()
    size = content.tell()
    content.seek(0)
    imports = run.job.project.imports
    if earlier := imports.filter(digest=digest, mode=request.mode).first():
        if request.split not in ("", earlier.split):
            raise TaggerError(
                "{name} has been imported before, but not as {split}. "
                "Import it into a new project to change its split.",
                name=file.name,
                split=request.split,
            )
        return Message("{name} has been imported before, so nothing was added.", name=file.name)
    source = imports.create(
        job=run.job, name=file.name, digest=digest, mode=request.mode, split=request.split
    )
    for characters in stage.write(source, read_documents(content, file.name, options)):
        so_far = f"{file.name}: {source.sentences:,}"
        run.progress(so_far, characters / size)
    twins = published_sentences(run.job.project).filter(
        state__in=Sentence.State.values, digest=OuterRef("digest")
    )
    repeats = source.sentence_set.filter(Exists(twins)).count()
    return _report(source, repeats)


def _report(source: Import, repeats: int) -> Message:
    gold = Message(", {done} with gold", done=f"{source.done:,}") if source.done else ""
    arrived = Plural(
        "Imported {count} sentence from {name}{gold}.",
        "Imported {count} sentences from {name}{gold}.",
        source.sentences,
        name=source.name,
        gold=gold,
    )
    repeated = Message("{count} of them were in the project already.", count=f"{repeats:,}")
    return Paragraph([arrived, repeated if repeats else None])


def _language_of(project: Project) -> str:
    texts: list[tuple[int, str]] = []
    for state in (Sentence.State.OPEN, Sentence.State.DONE):
        shuffled = Sentence.objects.filter(project=project, state=state).order_by("digest")
        texts += shuffled.values_list("digest", "text")[:_LANGUAGE_SAMPLE]
    if project.language_given or not texts:
        return project.language
    return detect_language([text for _, text in sorted(texts)[:_LANGUAGE_SAMPLE]])


def _publish(project: Project, stage: Stage, labels: Sequence[str], language: str) -> list[str]:
    project = lock_project(project)
    added = add_labels(None, project, [*labels, *sorted(stage.label_ids)])
    stage.complete_label_set(project)
    _rows(stage.sources).update(published=True)
    prefer_dev_split(project)
    if not project.language_given:
        project.language = language
        project.save(update_fields=["language"])
    if any(source.done for source in stage.sources):
        request_training(project)
    if project.live_model_id:
        request_job(project, Job.Kind.SUGGEST)
    elif stage.sources:
        request_job(project, Job.Kind.ENCODER)
    return added


def _rows(sources: Sequence[Import]) -> QuerySet[Import]:
    return Import.objects.filter(pk__in=[source.pk for source in sources])
