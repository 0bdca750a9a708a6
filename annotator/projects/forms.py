from typing import Any

from django import forms
from django.conf.locale import LANG_INFO

from annotator.accounts.models import User
from annotator.exchange.forms import FilesField
from annotator.projects.models import Project

LANGUAGES = {"en": "English", "zh": "Chinese"} | dict(
    sorted(
        ((code, info["name"]) for code, info in LANG_INFO.items() if len(code) == 2),
        key=lambda language: language[1],
    )
)


def _language_field() -> forms.ChoiceField:
    return forms.ChoiceField(choices={"": "Detect from the text"} | LANGUAGES, required=False)


def _percent_field(label: str, most: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=most)


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    labels = forms.CharField(
        required=False,
        help_text="Separate them with commas. Labels in your files are added too.",
        widget=forms.TextInput({"placeholder": "PER, ORG, LOC"}),
    )
    uploads = FilesField(required=False)
    language = _language_field()


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    language = _language_field()
    order = forms.ChoiceField(label="Which sentences come next", choices=Project.Order)
    recipe = forms.ChoiceField(label="The model that suggests", choices=Project.Recipe)
    check_percent = _percent_field("Percent of sentences drawn at random for the check set", 50)
    check_size = forms.IntegerField(label="…until it holds", min_value=0, max_value=10**6)
    later_check_percent = _percent_field("…and after that, percent", 50)
    blind_percent = _percent_field("Percent of those shown without suggestions", 100)
    blind_after = forms.IntegerField(label="…starting after sentence", min_value=0, max_value=10**6)

    @classmethod
    def initial_for(cls, project: Project) -> dict[str, Any]:
        initial = {name: getattr(project, name) for name in cls.base_fields}
        return initial | {"language": project.language if project.language_given else ""}


class MembersForm(forms.Form):
    annotators = forms.ModelMultipleChoiceField(
        User.objects.filter(is_superuser=False).order_by("username"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
