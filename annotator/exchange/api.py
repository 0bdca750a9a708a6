from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile

from annotator.accounts.models import SignedInRequest
from annotator.errors import refuse_unknown
from annotator.exchange.exporting import Export, ExportRequest
from annotator.exchange.models import Import, ImportReport
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.exchange.preview import preview_import
from annotator.exchange.reports import reports_of
from annotator.exchange.undoing import undo_import
from annotator.exchange.uploads import remove_uploads, store_uploads
from annotator.jobs.models import Job
from annotator.pages import attachment
from annotator.projects.access import get_project
from annotator.projects.models import Role
from annotator.training.api import JobOut
from tagger.formats.options import ReadOptions, Unit, read_label_map, read_tag_names

router = Router(tags=["import and export"])

_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class ImportIn(Schema):
    mode: Import.Mode = Import.Mode.GOLD
    split: Literal["", "train", "dev", "test", "none"] = ""
    strict: bool = Field(False, description="Import nothing if a record has a fault")
    format: _Text = ""
    encoding: _Text = ""
    text_column: _Text = ""
    tag_column: _Text = ""
    tag_names: _Text = Field("", description="For integer tags, such as O,B-PER,I-PER")
    map: list[_Text] = Field([], description="OLD=NEW renames a label, and OLD= drops it")
    offsets: Unit | None = None
    empty: Literal["gold", "unlabelled"] | None = None

    def request_for(self, files: list[ImportFile]) -> ImportRequest:
        named = self.dict(
            include={"format", "encoding", "text_column", "tag_column", "offsets", "empty"}
        )
        reading = ReadOptions(
            tag_names=read_tag_names(self.tag_names), label_map=read_label_map(self.map), **named
        )
        return ImportRequest(
            files=files, mode=self.mode, split=self.split, strict=self.strict, reading=reading
        )


class RejectionOut(Schema):
    file: str
    line: int | None
    reason: str


class ImportOut(Schema):
    id: int = Field(alias="pk", description="Its job's id")
    name: str
    total: int
    imported: int
    duplicates: int
    rejected: int
    undone: bool
    message: str = Field(alias="job.message")


class ReportOut(ImportOut):
    rejections: list[RejectionOut]


class FileOut(Schema):
    name: str
    format: str
    encoding: str
    columns: dict[str, str]
    text_column: str
    tag_column: str


class PreviewOut(Schema):
    problem: str = Field(description="What would stop the import")
    is_whole: bool = Field(description="Whether the counts are of all the files")
    total: int
    files: list[FileOut]
    splits: dict[str, str]
    labels: dict[str, int]
    sentences: list[dict[str, Any]]
    remarks: list[str]
    rejections: list[RejectionOut]


@router.post("/projects/{slug}/imports", response=JobOut)
def start_import(
    request: SignedInRequest, slug: str, files: File[list[UploadedFile]], given: Form[ImportIn]
) -> Job:
    project = get_project(request.user, slug, Role.MANAGER)
    refuse_unknown(request.POST, ImportIn)
    with store_uploads(files) as stored:
        return request_import(request.user, project, given.request_for(stored))


@router.post("/projects/{slug}/preview", response=PreviewOut)
def preview(
    request: SignedInRequest, slug: str, files: File[list[UploadedFile]], given: Form[ImportIn]
) -> dict[str, Any]:
    """How the files would be read. Nothing is kept."""
    project = get_project(request.user, slug, Role.MANAGER)
    refuse_unknown(request.POST, ImportIn)
    with store_uploads(files) as stored:
        found = preview_import(request.user, project, given.request_for(stored))
    remove_uploads(stored)
    report = found.report
    return vars(found) | {
        "total": report.total,
        "files": report.files,
        "labels": report.labels,
        "sentences": [
            {
                "text": one.text,
                "spans": None if one.spans is None else [span.as_dict() for span in one.spans],
            }
            for one in found.sentences
        ],
        "remarks": list(map(str, report.remarks())),
        "rejections": [one._asdict() | {"reason": str(one.reason)} for one in report.rejections],
    }


@router.get("/projects/{slug}/imports", response=list[ImportOut])
def imports(request: SignedInRequest, slug: str) -> QuerySet[ImportReport]:
    """Those that have finished, newest first."""
    return reports_of(get_project(request.user, slug, Role.MANAGER))


@router.get("/projects/{slug}/imports/{id}", response=ReportOut)
def report(request: SignedInRequest, slug: str, id: int) -> ImportReport:
    return get_object_or_404(reports_of(get_project(request.user, slug, Role.MANAGER)), pk=id)


@router.delete("/projects/{slug}/imports/{id}", response=JobOut)
def undo(request: SignedInRequest, slug: str, id: int) -> Job:
    """Remove the import's sentences, but for those that people have worked on."""
    return undo_import(request.user, get_project(request.user, slug), id)


@router.get("/projects/{slug}/export")
def export(request: SignedInRequest, slug: str, wanted: Query[ExportRequest]) -> HttpResponseBase:
    project = get_project(request.user, slug, Role.MANAGER)
    refuse_unknown(request.GET, ExportRequest)
    return attachment(*Export(request.user, project, wanted).download())
