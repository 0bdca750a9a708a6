from django import forms
from django.core.validators import MaxLengthValidator
from django.utils.translation import gettext_lazy as _

from annotator.projects.forms import recipe_choices
from annotator.training.asking import MAX_EXPLAINED_CHARACTERS, MAX_TAG_CHARACTERS
from annotator.training.report import Cell


class TryForm(forms.Form):
    # With max_length, a browser would cut a longer paste off in silence.
    text = forms.CharField(
        label=_("Text"),
        validators=[MaxLengthValidator(MAX_TAG_CHARACTERS)],
        widget=forms.Textarea({"rows": 6, "autofocus": True, "dir": "auto"}),
    )


class WhyForm(forms.Form):
    text = forms.CharField(
        label=_("Sentence"),
        required=False,
        strip=False,
        validators=[MaxLengthValidator(MAX_EXPLAINED_CHARACTERS)],
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
    )


class CompareForm(forms.Form):
    recipes = forms.MultipleChoiceField(
        label=_("Recipes"),
        choices=recipe_choices,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class CautionForm(forms.Form):
    caution = forms.IntegerField()


class MistakesForm(forms.Form):
    gold = forms.IntegerField(required=False)
    found = forms.IntegerField(required=False)

    def cell(self) -> Cell | None:
        given = self.cleaned_data if self.is_valid() else {}
        cell = given.get("gold"), given.get("found")
        return cell if any(cell) else None
