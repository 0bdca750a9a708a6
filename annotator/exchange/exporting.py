"""A project's gold as a file, read in batches so that it starts at once and takes little memory."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby

from django.db.models import QuerySet

from annotator.accounts.operations import Actor
from annotator.errors import Conflict
from annotator.labelling.models import Document, Sentence
from annotator.labelling.queries import for_tagger, gold_sentences, outdated_sentences, tally
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from tagger.formats.files import WRITERS
from tagger.messages import Message, Paragraph, Plural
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
    counts = tally(project)
    left_out = counts.sentences - counts.done
    rest = Message(", and leaves out {count} without gold", count=f"{left_out:,}")
    held = Plural(
        "The export holds {count} gold sentence{rest}.",
        "The export holds {count} gold sentences{rest}.",
        counts.done,
        rest=rest if left_out else "",
    )
    early = outdated_sentences(project, Labels(project)).count()
    caveat = Message(
        "{count} of them came before the latest label was added, and may lack it: "
        'JSONL gives each its "known_labels", but CoNLL cannot. '
        "The dashboard offers them for another look.",
        count=f"{early:,}",
    )
    return str(Paragraph([held, caveat if early else None]))


def document_batches(
    sentences: QuerySet[Sentence], convert: Callable[[list[Sentence]], list[documents.Sentence]]
) -> Iterator[list[documents.Document]]:
    """A long document comes in several parts, of which only the first is marked."""
    position = last_document = 0
    ordered = sentences.defer("columns").order_by("position")
    while rows := list[Sentence](ordered.filter(position__gt=position)[:_BATCH]):
        owners = Document.objects.defer("text").in_bulk({row.document_id for row in rows})
        batch = []
        pairs = zip(rows, convert(rows), strict=True)
        for pk, group in groupby(pairs, lambda pair: pair[0].document_id):
            marked = owners[pk].marked and pk != last_document
            batch.append(documents.Document("", [s for _, s in group], owners[pk].meta, marked))
            last_document = pk
        yield batch
        position = rows[-1].position
