from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.exchange.models import Import


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def __init__(self, required: bool = True) -> None:
        super().__init__(
            label=_("Files"),
            required=required,
            widget=_FilesInput,
            allow_empty_file=True,  # the import says so, and names the file
            help_text=_("Plain text, JSONL or CoNLL. The format and the encoding are recognised."),
        )

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for upload in data or [None] if (file := clean_one(upload, initial))]


class UploadForm(forms.Form):
    uploads = FilesField()
    mode = forms.ChoiceField(
        label=_("Labels in the files are"), choices=Import.Mode.choices, initial=Import.Mode.GOLD
    )
    accept_new_labels = forms.BooleanField(
        required=False, label=_("Add labels that the project does not have yet")
    )
