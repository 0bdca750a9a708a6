"""Writing, uploading and deleting dictionaries."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F

from annotator.accounts.operations import Actor
from annotator.dictionaries.lexicons import entries_of, lexicon_of
from annotator.dictionaries.models import Dictionary
from annotator.dictionaries.trial import Trial, try_out
from annotator.errors import Conflict
from annotator.exchange.operations import ImportRequest
from annotator.exchange.uploads import remove_uploads, store_uploads
from annotator.projects.access import lock_project, require_role
from annotator.projects.label_changes import add_labels
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training.operations import request_training, retire_live
from tagger.formats.word_lists import entries_in
from tagger.text.lexicon import Entry, Lexicon


def preview(actor: Actor, project: Project, label: str, lines: Sequence[str]) -> Trial:
    require_role(actor, project, Role.MANAGER)
    labels = Labels(project)
    labels.ids_of(label)
    return try_out(project, labels, Lexicon(entries_of(lines, label)))


def save_dictionary(
    actor: Actor, dictionary: Dictionary, name: str, label: str, lines: Sequence[str]
) -> Dictionary:
    """Refused if someone else has saved it since `dictionary.version`."""
    project = dictionary.project
    require_role(actor, project, Role.MANAGER)
    labels = Labels(project)
    labels.ids_of(label)
    entries = entries_of(lines, label)
    _check(project, labels, entries, replacing=dictionary)
    with transaction.atomic():
        if dictionary.pk:
            unchanged = project.dictionaries.filter(pk=dictionary.pk, version=dictionary.version)
            if not unchanged.update(version=F("version") + 1):
                raise Conflict("Someone has changed this dictionary meanwhile. Open it again.")
        dictionary.name, dictionary.label_id = name or label, labels.ids[label]
        _write(dictionary, [entry.pattern for entry in entries])
        request_training(project)
    _prepare(project)
    return dictionary


def upload_dictionaries(
    actor: Actor, project: Project, uploads: Sequence["UploadedFile[Any]"], label: str = ""
) -> list[Dictionary]:
    """One for each file and label. A file that has come before adds to its dictionaries."""
    require_role(actor, project, Role.MANAGER)
    labels, found = Labels(project), defaultdict[tuple[str, str], list[Entry]](list)
    former = {then: labels.name_of(pk) for then, pk in labels.former_ids.items()}
    names = {then.casefold(): now for then, now in former.items() if now}
    names |= {name.casefold(): name for name in labels.ids}
    with store_uploads(uploads) as stored:
        for upload in stored:
            title = PurePath(upload.name).stem[:100]
            with ImportRequest(files=[upload]).opened() as files:
                for entry in entries_in(files, label or None, names):
                    known = entry.label if entry.label in labels.ids else None
                    name = known or names.setdefault(entry.label.casefold(), entry.label)
                    found[title, name].append(entry._replace(label=name))
    remove_uploads(stored)
    _check(project, labels, [entry for entries in found.values() for entry in entries])
    dictionaries = []
    with transaction.atomic():
        add_labels(actor, project, [name for _, name in found])
        ids = Labels(lock_project(project)).ids
        for (title, name), entries in found.items():
            one = project.dictionaries.filter(name=title, label=ids[name]).first()
            one = one or Dictionary(project=project, name=title, label_id=ids[name])
            _write(one, [*one.lines.splitlines(), *(entry.pattern for entry in entries)])
            dictionaries.append(one)
        request_training(project)
    _prepare(project)
    return dictionaries


@transaction.atomic
def delete_dictionary(actor: Actor, dictionary: Dictionary) -> None:
    require_role(actor, dictionary.project, Role.MANAGER)
    project = lock_project(dictionary.project)
    dictionary.delete()
    if project.live_model and project.live_model.made_by.learning == "nothing":
        retire_live(project)  # no other can replace it once the last rule has gone
    request_training(dictionary.project)


def _check(
    project: Project, labels: Labels, entries: Sequence[Entry], replacing: Dictionary | None = None
) -> None:
    """Too many entries, or a rule that is too slow on these texts, would stop all training."""
    name = labels.name_of(replacing.label_id) if replacing and replacing.pk else None
    leaving = set(entries_of(replacing.lines.split("\n"), name)) if replacing and name else set()
    Lexicon([*(e for e in lexicon_of(project, labels).entries if e not in leaving), *entries])
    if rules := Lexicon(entry for entry in entries if entry.is_rule):
        try_out(project, labels, rules)


def _write(dictionary: Dictionary, patterns: Sequence[str]) -> None:
    distinct = dict.fromkeys(patterns)
    dictionary.lines, dictionary.size = "\n".join(distinct), len(distinct)
    dictionary.version += 1
    dictionary.save()


def _prepare(project: Project) -> None:
    """Now, so that no annotator's next sentence waits for it."""
    lexicon_of(project, Labels(project)).matches("", [])
