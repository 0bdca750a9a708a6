from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.db.models import Exists, OuterRef
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.exchange.exporting import ExportRequest
from annotator.exchange.reports import reports_of
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.review.forms import read_search
from tagger.errors import TaggerError
from tagger.formats.catalogue import FORMATS, WRITTEN
from tagger.text.schemes import SCHEMES


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        label=_("Format"),
        required=False,
        choices=[(n, _("Entities as CSV") if n == "csv" else FORMATS[n].title) for n in WRITTEN],
    )
    scheme = forms.ChoiceField(
        label=_("Tag scheme"), required=False, choices=[(s, s) for s in SCHEMES]
    )
    splits = forms.BooleanField(label=_("Train, dev and test splits"), required=False)
    dev = forms.IntegerField(
        label=_("Dev, %"), required=False, min_value=0, max_value=50, initial=10
    )
    test = forms.IntegerField(
        label=_("Test, %"), required=False, min_value=0, max_value=50, initial=10
    )
    split_documents = forms.BooleanField(
        label=_("Let a document be parted between splits"), required=False
    )
    state = forms.ChoiceField(
        label=_("Sentences"),
        required=False,
        choices=[
            ("gold", _("Gold")),
            ("complete", _("Gold that knew all of today's labels")),
            ("open", _("Not labelled")),
            ("skipped", _("Skipped")),
            ("shared", _("Waiting for more answers")),
            ("flagged", _("Flagged")),
            ("disputed", _("In dispute")),
            ("all", _("All")),
        ],
    )
    label = forms.ChoiceField(label=_("With the label"), required=False)
    annotator = forms.ChoiceField(label=_("Answered by"), required=False)
    import_id = forms.ChoiceField(label=_("From the import"), required=False)
    separator = forms.ChoiceField(
        label=_("Between columns"),
        required=False,
        choices=[("tab", _("A tab")), ("space", _("A space"))],
    )
    two_columns = forms.BooleanField(label=_("Only the token and the tag"), required=False)
    characters = forms.BooleanField(label=_("A token a character"), required=False)
    per_document = forms.BooleanField(
        label=_("Offsets per document, not per sentence"), required=False
    )
    answers = forms.BooleanField(label=_("Every annotator's answer"), required=False)
    card = forms.BooleanField(label=_("With a dataset card"), required=False)

    def __init__(self, project: Project, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        self.search = read_search(QueryDict(data.get("search", "")))
        """What was found under Browse, if the export is of that."""
        people = User.objects.filter(Exists(project.revisions.filter(user=OuterRef("pk"))))
        for name, choices in (
            ("label", [(label, label) for label in Labels(project).ids]),
            ("annotator", people.order_by("username").values_list("username", "username")),
            ("import_id", reports_of(project).filter(undone=False).values_list("pk", "name")),
        ):
            cast(forms.ChoiceField, self.fields[name]).choices = [("", _("Any")), *choices]

    def request(self) -> ExportRequest:
        """A choice that the format has no use for is hidden, and does not count."""
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise TaggerError("{name}: {error}", name=self[name].label, error=errors[0])
        given = {
            n: v for n, v in self.cleaned_data.items() if v not in ("", None) and self.applies(n)
        }
        return ExportRequest(**self.search.given() | given)

    def applies(self, name: str) -> bool:
        format = self.data.get("format") or "conll"
        tagged = format in FORMATS and FORMATS[format].tagged
        with_splits = bool(self.data.get("splits"))
        return {
            "scheme": tagged,
            "separator": format == "conll",
            "two_columns": format == "conll",
            "characters": tagged or format in ("spacy", "prodigy"),
            "per_document": not tagged and format != "brat",
            "answers": format == "jsonl",
            "dev": with_splits,
            "test": with_splits,
            "split_documents": with_splits,
            "card": not with_splits,
        }.get(name, True)

    def unused(self) -> list[str]:
        return [name for name in self.fields if not self.applies(name)]
