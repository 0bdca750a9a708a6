from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.exchange.forms import FilesField
from annotator.projects.labels import Labels

_PLACEHOLDER = 'New York\n/[A-Z]\\w+ville/\n[{"LOWER": "lake"}, {"IS_TITLE": true}]'


class DictionaryForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, required=False)
    label = forms.ChoiceField()  # for its place in the order
    lines = forms.CharField(
        label=_("Phrases and rules, one on each line"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 14, "spellcheck": "false", "placeholder": _PLACEHOLDER}),
    )
    version = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=0)

    def __init__(self, labels: Labels, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["label"] = forms.ChoiceField(
            label=_("Label"), choices={name: name for name in labels.ids}
        )


class UploadForm(forms.Form):
    uploads = FilesField()

    def __init__(self, labels: Labels, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fields["uploads"].help_text = _(
            "A phrase or rule on each line; a table of phrases and labels; "
            "or spaCy's or Prodigy's patterns."
        )
        self.fields["label"] = forms.ChoiceField(
            label=_("Label, where the file gives none"),
            choices={"": _("The file's name")} | {name: name for name in labels.ids},
            required=False,
        )
