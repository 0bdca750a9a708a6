from typing import TYPE_CHECKING, Any

from django import forms
from django.conf.locale import LANG_INFO
from django.core.validators import MaxLengthValidator
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotator.exchange.forms import FilesField
from annotator.projects.label_changes import KEYS
from annotator.projects.labels import Labels
from annotator.projects.models import Label, Project
from tagger.models.recipes import RECIPES

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_NAMES = {code: info["name"] for code, info in LANG_INFO.items() if len(code) == 2}
LANGUAGES = {"en": _("English"), "zh": _("Chinese")} | {
    code: _(name) for code, name in sorted(_NAMES.items(), key=lambda language: language[1])
}
_COLOUR_NAMES = [
    _("Blue"),
    _("Orange"),
    _("Green"),
    _("Pink"),
    _("Cyan"),
    _("Yellow"),
    _("Violet"),
    _("Red"),
    _("Teal"),
    _("Lime"),
]


def recipe_choices() -> dict[str, str]:
    return {name: f"{name}: {recipe.about}" for name, recipe in RECIPES.items()}


def _language_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Language of the texts"),
        choices={"": _("Detect from the text")} | LANGUAGES,
        required=False,
    )


def _percent_field(label: "StrOrPromise", most: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=most)


class NewProjectForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=100, widget=forms.TextInput({"autofocus": True})
    )
    task = forms.ChoiceField(label=_("What is labelled"), choices=Project.Task, required=False)
    labels = forms.CharField(
        label=_("Labels"),
        required=False,
        help_text=_("Separate them with commas. Labels in your files are added too."),
        widget=forms.TextInput({"placeholder": "PER, ORG, LOC"}),
    )
    uploads = FilesField(required=False)
    language = _language_field()


class SettingsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    description = forms.CharField(
        label=_("Description"), required=False, widget=forms.Textarea({"rows": 3})
    )
    language = _language_field()
    order = forms.ChoiceField(label=_("Which sentences come next"), choices=Project.Order)
    recipe = forms.ChoiceField(label=_("The model that suggests"), choices=recipe_choices)
    check_percent = _percent_field(_("Percent of sentences drawn at random for the check set"), 50)
    check_size = forms.IntegerField(label=_("…until it holds"), min_value=0, max_value=10**6)
    later_check_percent = _percent_field(_("…and after that, percent"), 50)
    blind_percent = _percent_field(_("Percent of those shown without suggestions"), 100)
    blind_after = forms.IntegerField(
        label=_("…starting after sentence"), min_value=0, max_value=10**6
    )

    @classmethod
    def initial_for(cls, project: Project) -> dict[str, Any]:
        initial = {name: getattr(project, name) for name in cls.base_fields}
        return initial | {"language": project.language if project.language_given else ""}


class GuidelinesForm(forms.Form):
    guidelines = forms.CharField(
        label=_("What annotators should know"),
        help_text=_("Markdown. In the editor, G shows it with each label's description."),
        required=False,
        validators=[MaxLengthValidator(100_000)],
        widget=forms.Textarea({"rows": 14, "dir": "auto"}),
    )


class LabelForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    colour = forms.TypedChoiceField(
        label=_("Colour"),
        choices=dict(enumerate(_COLOUR_NAMES)),
        coerce=int,
        widget=forms.RadioSelect,
    )
    key = forms.ChoiceField(
        label=_("Key"),
        help_text=_("If another label has this key, the two swap."),
        required=False,
        choices={"": "–"} | {key: key.upper() for key in KEYS},
    )
    description = forms.CharField(
        label=_("Description"),
        required=False,
        validators=[MaxLengthValidator(2000)],
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    examples = forms.CharField(
        label=_("Examples"),
        help_text=_("One on each line."),
        required=False,
        validators=[MaxLengthValidator(2000)],
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )


class MergeForm(forms.Form):
    def __init__(self, label: Label, data: QueryDict | None = None) -> None:
        super().__init__(data)
        others = Label.objects.filter(pk__in=Labels(label.project).ids.values()).exclude(
            pk=label.pk
        )
        self.fields["into"] = forms.ModelChoiceField(
            others.order_by("name"), label=_("Merge into"), empty_label=_("Choose a label")
        )
