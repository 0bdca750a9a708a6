from django.apps import AppConfig
from django.utils import translation

from tagger.messages import catalogue


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        catalogue.gettext, catalogue.ngettext = translation.gettext, translation.ngettext
