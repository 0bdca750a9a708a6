from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotator.exchange.models import Import
from annotator.exchange.operations import NO_SPLIT, ImportFile, ImportRequest
from tagger.errors import quoted
from tagger.formats.catalogue import FORMATS, READ
from tagger.formats.options import ReadOptions, read_tag_names
from tagger.formats.report import Facts

_RECOGNISED = ("", _("As recognised"))
_ENCODINGS = (
    *("UTF-8", "UTF-16", "GB18030", "Big5", "Shift_JIS", "EUC-KR"),
    *(f"Windows-{page}" for page in range(1250, 1259)),
    "MacRoman",
)
_WITH_TAG_COLUMNS = ("conll", "huggingface", "webanno", "csv", "excel")


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def __init__(self, required: bool = True) -> None:
        super().__init__(
            label=_("Files"),
            required=required,
            widget=_FilesInput,
            allow_empty_file=True,  # the import says so, and names the file
            help_text=_(
                "Texts, spreadsheets, Word, CoNLL, another tool's export, or a zip of them."
            ),
        )

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for upload in data or [None] if (file := clean_one(upload, initial))]


class UploadForm(forms.Form):
    uploads = FilesField(required=False)
    pasted = forms.CharField(required=False, strip=False)


class ReadingForm(forms.Form):
    """How to read an upload. Whatever is left empty is recognised."""

    mode = forms.ChoiceField(
        label=_("Labels in the files are"),
        choices=Import.Mode.choices,
        required=False,
        widget=forms.RadioSelect,
    )
    split = forms.ChoiceField(
        label=_("Split"),
        required=False,
        choices=[
            ("", _("None, unless files are named train and test")),
            (NO_SPLIT, _("No split")),
            *Import.Split.choices,
        ],
    )
    format = forms.ChoiceField(
        label=_("Format"),
        required=False,
        choices=[_RECOGNISED, *((name, FORMATS[name].title) for name in READ)],
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"), required=False, choices=[_RECOGNISED, *((e, e) for e in _ENCODINGS)]
    )
    text_column = forms.CharField(
        label=_("Column of texts or tokens"), required=False, widget=forms.Select
    )
    tag_column = forms.CharField(label=_("Column of tags"), required=False, widget=forms.Select)
    tag_names = forms.CharField(
        label=_("Names of the tags 0, 1, 2…"),
        required=False,
        widget=forms.TextInput({"placeholder": "O, B-PER, I-PER, …"}),
    )
    empty = forms.ChoiceField(
        label=_("A record without spans"),
        required=False,
        choices=[
            ("", _("Not labelled, if it is in a long run of them")),
            ("gold", _("Has no entities")),
            ("unlabelled", _("Is not labelled yet")),
        ],
    )
    offsets = forms.ChoiceField(
        label=_("Offsets count"),
        required=False,
        choices=[_RECOGNISED, ("code-points", _("Code points")), ("utf-16", _("UTF-16 units"))],
    )

    def __init__(self, data: QueryDict) -> None:
        super().__init__({"mode": Import.Mode.GOLD.value} | data.dict())
        dropped = set(data.getlist("drop"))
        pairs = zip(data.getlist("label"), data.getlist("rename"), strict=False)
        self.label_map = {old: "" if old in dropped else new.strip() or old for old, new in pairs}

    def request_for(self, files: list[ImportFile]) -> ImportRequest:
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        mode, split = given.pop("mode", Import.Mode.GOLD), given.pop("split", "")
        given["tag_names"] = read_tag_names(given.get("tag_names", ""))
        reading = ReadOptions(label_map=self.label_map, **given)
        return ImportRequest(files=files, mode=mode, split=split, reading=reading)

    def fitted_to(self, files: Sequence[Facts], is_plain: bool) -> list[forms.BoundField]:
        """The fields that matter for these files, with their columns to choose from."""
        columns = next((facts for facts in files if facts.columns), Facts(""))
        formats = {facts.format for facts in files}
        is_useful = {
            "mode": not is_plain,
            "encoding": not formats <= {"excel", "word", "spacy"},
            "text_column": len(columns.columns) > 1 and columns.format != "webanno",
            "tag_column": bool(columns.columns) and columns.format in _WITH_TAG_COLUMNS,
            "tag_names": any(facts.wants_tag_names for facts in files),
            "empty": bool(formats & {"doccano", "brat"}),
            "offsets": bool(formats & {"doccano", "label-studio", "label-studio-min"}),
        }
        for name in ("text_column", "tag_column"):
            options = {
                c: f"{c}: {quoted(cell, 24)}" for c, cell in list(columns.columns.items())[:50]
            }
            chosen = self.data.get(name)
            choices = {chosen: chosen} if chosen else {}
            self.fields[name].widget.choices = [_RECOGNISED, *(choices | options).items()]
        return [
            field
            for field in self
            if is_useful.get(field.name, True) or (field.value() and field.name != "mode")
        ]
