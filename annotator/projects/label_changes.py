"""Adding, changing, merging and deleting labels. No stored span is rewritten."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from annotator.accounts.operations import Actor
from annotator.errors import Conflict
from annotator.labelling.gold import reconsider_agreement
from annotator.projects.access import lock_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Label, LabelSet, Project, Role
from annotator.training.operations import request_training
from tagger.errors import TaggerError, quoted
from tagger.text.spans import clean_label

MAX_LABELS = 500
COLOURS = 10
KEYS = "1234567890chiklmnopqruvw"  # the editor keeps the other letters for itself

_FIRST_KEYS = KEYS[:9]


def reserve_label(project: Project, name: str) -> Label:
    """The label's row, which stays out of sight until `add_labels` puts it in use."""
    return Label.objects.get_or_create(project=project, name=clean_label(name), retired=False)[0]


@transaction.atomic
def add_labels(actor: Actor, project: Project, names: Sequence[str]) -> list[str]:
    """Put labels in use under a new label set, and return the names that were new."""
    in_use, added = _locked(actor, project).all, []
    for name in names:
        if (label := reserve_label(project, name)) not in in_use:
            colours = Counter(other.colour for other in in_use)
            label.colour = min(range(COLOURS), key=colours.__getitem__)
            _admit(label, in_use)
            added.append(label.name)
    if added:
        _put_in_force(project, in_use)
    return added


@transaction.atomic
def change_label(actor: Actor, label: Label, **fields: str | int) -> None:
    """A key that another label has is swapped with it."""
    labels = _locked(actor, label.project)
    _require_in_use(label, labels)
    before = labels.rows[label.pk]
    name = clean_label(str(fields.pop("name", before.name)))
    _free_name(label, name, labels)
    if key := fields.get("key"):
        label.project.labels.filter(key=key).update(key=before.key)
    former = sorted({*before.former_names, before.name} - {name})
    Label.objects.filter(pk=label.pk).update(name=name, former_names=former, **fields)
    if name != before.name:
        _put_in_force(label.project, Labels(label.project).all)


@transaction.atomic
def retire_label(actor: Actor, label: Label, successor: Label | None = None) -> None:
    """Merge a label into its successor or, with none, delete it."""
    project = label.project
    labels = _locked(actor, project)
    _require_in_use(label, labels)
    if successor is not None:
        _require_in_use(successor, labels)
    if successor == label:
        raise TaggerError("A label cannot be merged into itself.")
    if project.imports.filter(published=False).exists():
        raise Conflict("An import may be using this label. Try again once it has finished.")
    Label.objects.filter(pk=label.pk).update(retired=True, successor=successor, key="")
    _put_in_force(project, [other for other in labels.all if other != label])
    reconsider_agreement(project)
    request_training(project)


@transaction.atomic
def restore_label(actor: Actor, label: Label) -> None:
    """Undo a merge or a deletion."""
    labels = _locked(actor, label.project)
    if label in labels.retired:
        _free_name(label, label.name, labels)
        label.retired, label.successor = False, None
        _admit(label, labels.all)
        _put_in_force(label.project, sorted(labels.all, key=lambda other: other.pk))
        reconsider_agreement(label.project)
        request_training(label.project)


def _locked(actor: Actor, project: Project) -> Labels:
    require_role(actor, project, Role.MANAGER)
    project.label_set = lock_project(project).label_set
    return Labels(project)


def _admit(label: Label, in_use: list[Label]) -> None:
    if len(in_use) == MAX_LABELS:
        raise TaggerError("A project can have at most {limit} labels.", limit=MAX_LABELS)
    taken = {other.key for other in in_use}
    label.key = next((key for key in _FIRST_KEYS if key not in taken), "")
    label.save()
    in_use.append(label)


def _put_in_force(project: Project, labels: Sequence[Label]) -> None:
    ids = [label.pk for label in labels]
    names = {label.name: label.pk for label in labels}
    project.label_set = LabelSet.objects.create(project=project, label_ids=ids, names=names)
    project.save(update_fields=["label_set"])


def _require_in_use(label: Label, labels: Labels) -> None:
    if label not in labels.all:
        raise Conflict("The label {name} is no longer in use.", name=quoted(label.name))


def _free_name(label: Label, name: str, labels: Labels) -> None:
    project = label.project
    if namesake := project.labels.filter(name=name, retired=False).exclude(pk=label.pk).first():
        if namesake in labels.all or project.imports.filter(published=False).exists():
            raise TaggerError(
                "There is already a label {name}. Merge the two, or choose another name.",
                name=quoted(name),
            )
        # An import that failed had reserved it, and left label sets that no answer uses.
        for label_set in project.label_sets.all():
            if namesake.pk in label_set.label_ids:
                label_set.delete()
        namesake.delete()
