"""A project's gold as a file, read in batches so that it starts at once and takes little memory."""

from collections.abc import Iterator
from itertools import groupby

from annotator.accounts.operations import Actor
from annotator.errors import Conflict
from annotator.labelling.models import Document, Sentence
from annotator.labelling.queries import for_tagger, gold_sentences, tally
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from tagger.errors import counted
from tagger.formats.files import WRITERS
from tagger.text import documents

_BATCH = 500


def export_gold(actor: Actor, project: Project, format: str) -> Iterator[str]:
    require_role(actor, project, Role.MANAGER)
    if not tally(project).done:
        raise Conflict("No sentence has been labelled yet, so there is nothing to export.")
    return WRITERS[format](_gold_documents(project))


def describe_export(project: Project) -> str:
    """What an export holds, and what it leaves out."""
    counts, incomplete = tally(project), Labels(project).incomplete_sets
    text = f"The export holds {counted(counts.done, 'gold sentence')}"
    left_out = counts.sentences - counts.done
    text += f", and leaves out {left_out:,} without gold." if left_out else "."
    if early := gold_sentences(project).filter(gold_label_set__in=incomplete).count():
        text += (
            f" {early:,} of them came before the latest label was added, and may lack it: "
            'JSONL gives each its "known_labels", but CoNLL cannot.'
        )
    return text


def _gold_documents(project: Project) -> Iterator[documents.Document]:
    """A long document comes in several parts, of which only the first is marked."""
    labels, last_sentence, last_document = Labels(project), 0, 0
    gold = gold_sentences(project).defer("columns").order_by("pk")
    while rows := list[Sentence](gold.filter(pk__gt=last_sentence)[:_BATCH]):
        owners = Document.objects.defer("text").in_bulk({row.document_id for row in rows})
        for pk, group in groupby(rows, lambda row: row.document_id):
            sentences = [for_tagger(row, labels) for row in group]
            marked = owners[pk].marked and pk != last_document
            yield documents.Document("", sentences, owners[pk].meta, marked)
            last_document = pk
        last_sentence = rows[-1].pk
