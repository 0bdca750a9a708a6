from django.core.management.commands import makemessages

_MARKERS = [
    "Message",
    "Plural:1,2",
    "TaggerError",
    "Conflict",
    "Fatal",
    "NoSuchColumn",
    "PassedOver",
    "Refusal",
    "Unavailable",
    "progress",
    "stage",
]


class Command(makemessages.Command):
    """Also finds the messages of `tagger`, which cannot import Django's markers."""

    xgettext_options = [
        *makemessages.Command.xgettext_options,
        *(f"--keyword={marker}" for marker in _MARKERS),
    ]
