"""A project's gold as a file, read in batches so that it starts at once and takes little memory."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby

from django.db.models import QuerySet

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
    labels = Labels(project)
    batches = document_batches(
        gold_sentences(project), lambda rows: [for_tagger(r, labels) for r in rows]
    )
    return WRITERS[format](chain.from_iterable(batches))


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


def document_batches(
    sentences: QuerySet[Sentence], convert: Callable[[list[Sentence]], list[documents.Sentence]]
) -> Iterator[list[documents.Document]]:
    """A long document comes in several parts, of which only the first is marked."""
    last_sentence = last_document = 0
    ordered = sentences.defer("columns").order_by("pk")
    while rows := list[Sentence](ordered.filter(pk__gt=last_sentence)[:_BATCH]):
        owners = Document.objects.defer("text").in_bulk({row.document_id for row in rows})
        batch = []
        pairs = zip(rows, convert(rows), strict=True)
        for pk, group in groupby(pairs, lambda pair: pair[0].document_id):
            marked = owners[pk].marked and pk != last_document
            batch.append(documents.Document("", [s for _, s in group], owners[pk].meta, marked))
            last_document = pk
        yield batch
        last_sentence = rows[-1].pk
