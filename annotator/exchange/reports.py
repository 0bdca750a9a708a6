"""Saying what became of an import's files."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotator.exchange.models import ImportReport, RejectedRecord
from annotator.exchange.operations import ImportFile, ImportRequest
from annotator.exchange.staging import Stage
from annotator.jobs.models import Job, in_every_language
from annotator.projects.models import Project
from tagger.formats.report import Report
from tagger.messages import Message, Paragraph, Plural


def reports_of(project: Project) -> QuerySet[ImportReport]:
    reports = ImportReport.objects.filter(job__project=project).select_related("job")
    return reports.defer("digests", "job__parameters").order_by("-pk")


def name_of(files: Sequence[ImportFile]) -> str:
    names = list(dict.fromkeys(file.name.partition("/")[0] for file in files))
    return ", ".join(names[:3]) + (f" +{len(names) - 3:,}" if len(names) > 3 else "")


def save_report(
    job: Job,
    request: ImportRequest,
    read: Report,
    stage: Stage,
    digests: dict[str, str],
    added: Sequence[str],
) -> Message:
    """Store the counts and the rejected records, and return the summary."""
    sources = stage.sources.values()
    report = ImportReport.objects.create(
        job=job,
        name=name_of(request.files),
        total=read.total,
        imported=sum(source.sentences for source in sources),
        duplicates=stage.duplicate_count,
        rejected=read.rejected,
        has_remarks=bool(read.rejected or read.remarks()),
        added_labels=[stage.label_ids[name] for name in added if name in stage.label_ids],
        digests=digests if sources else {},
    )
    RejectedRecord.objects.bulk_create(
        RejectedRecord(report=report, file=file, line=line, reasons=in_every_language(reason))
        for file, line, reason in read.rejections
    )
    done = sum(source.done for source in sources)
    arrived = Plural(
        "Imported {count} sentence from {name}{gold}.",
        "Imported {count} sentences from {name}{gold}.",
        report.imported,
        name=report.name,
        gold=Message(", {done} with gold", done=f"{done:,}") if done else "",
    )
    adding_up = Message(
        "{imported} imported + {duplicates} duplicates + {rejected} rejected = {total}.",
        **{n: f"{getattr(report, n):,}" for n in ("imported", "duplicates", "rejected", "total")},
    )
    splits = ", ".join(f"{one.split} {one.sentences:,}" for one in sources if one.split)
    return Paragraph(
        [
            arrived,
            adding_up if report.total != report.imported else None,
            Message("Duplicates were imported before.") if report.duplicates else None,
            Message("Splits: {splits}.", splits=splits) if splits else None,
            Message("New labels: {labels}.", labels=", ".join(added)) if added else None,
            *read.remarks(),
        ]
    )
