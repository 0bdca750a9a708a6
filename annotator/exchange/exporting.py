"""A project's sentences as files, read in batches so that an export takes little memory."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Literal

from pydantic import Field

from annotator.accounts.operations import Actor
from annotator.errors import Conflict
from annotator.exchange.card import Contents, dataset_card
from annotator.exchange.loading import BATCH, Loader, id_batches
from annotator.exchange.splits import DEV, TEST, Splits, make_splits
from annotator.labelling.queries import tally
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.review.search import GOLD_STATES, Search, State, matching
from tagger.errors import TaggerError
from tagger.formats.catalogue import FORMATS, writer_of
from tagger.formats.options import WriteOptions
from tagger.formats.report import Report
from tagger.formats.writing import Output, write_files, zipped
from tagger.messages import Message, Paragraph, Plural
from tagger.text.documents import Document

_MIXED = ("all", "flagged")


class ExportRequest(Search):
    format: str = "conll"
    state: State = "gold"
    splits: bool = Field(False, description="A zip of train, dev and test, with a dataset card")
    split: Literal["", "train", "dev", "test"] = Field("", description="That split alone")
    dev: int = Field(10, ge=0, le=50, description="Percent")
    test: int = Field(10, ge=0, le=50, description="Percent")
    split_documents: bool = Field(False, description="Let a document's sentences go to any split")
    card: bool = Field(False, description="A zip, with a dataset card")
    answers: bool = Field(False, description="Every annotator's answer, in Spanloop JSONL")
    scheme: Literal["BIO", "IOB1", "BIOES", "BILOU", "BMES"] = "BIO"
    per_document: bool = False
    characters: bool = False
    separator: Literal["tab", "space"] = "tab"
    two_columns: bool = Field(False, description="Leave out the columns that CoNLL came with")

    @property
    def writing(self) -> WriteOptions:
        return WriteOptions(
            self.scheme, self.per_document, self.characters, self.separator, self.two_columns
        )


class Export:
    def __init__(self, actor: Actor, project: Project, request: ExportRequest) -> None:
        require_role(actor, project, Role.MANAGER)
        writer_of(request.format)
        if request.answers and request.format != "jsonl":
            raise TaggerError("Only Spanloop JSONL can hold every annotator's answer.")
        if request.state not in GOLD_STATES and request.format in (
            "uner",
            "label-studio-conll",
            "csv",
        ):
            raise TaggerError("This format holds only labelled sentences. Write JSONL.")
        if request.state in _MIXED and FORMATS[request.format].tagged:
            raise TaggerError(
                "This format cannot hold labelled and unlabelled sentences together. Write JSONL."
            )
        self.project, self.request, self.labels = project, request, Labels(project)
        self.selected = matching(project, request, self.labels)

    @property
    def is_folder(self) -> bool:
        request = self.request
        return (
            (request.splits and not request.split)
            or request.card
            or FORMATS[request.format].is_folder
        )

    @cached_property
    def splits(self) -> Splits | None:
        request = self.request
        if not (request.splits or request.split):
            return None
        by_document = not request.split_documents
        return make_splits(self.project, self.selected, request.dev, request.test, by_document)

    @cached_property
    def count(self) -> int:
        request = self.request
        if self.splits:
            return sum(
                len(ids) for name, ids in self.splits.ids.items() if request.split in ("", name)
            )
        if request.state == "gold" and request.given().keys() <= {"state"}:
            return tally(self.project).done
        return self.selected.count()

    def files(self) -> Iterator[Output]:
        if not self.count:
            if tally(self.project).done or self.request.state not in GOLD_STATES:
                raise Conflict("No sentence matches, so there is nothing to export.")
            raise Conflict("No sentence has been labelled yet, so there is nothing to export.")
        return self._files()

    def download(self) -> Output:
        """One file, with its first bytes made, so that a refusal comes before the response does."""
        files = self.files()
        name, content = (
            (f"{self.project.slug}.zip", zipped(files)) if self.is_folder else next(files)
        )
        chunks = iter(content)
        return Output(name, chain([next(chunks, b"")], chunks))

    def describe(self) -> str:
        """What it holds, and what it leaves out."""
        counts, is_gold = tally(self.project), self.request.state in GOLD_STATES
        if is_gold:
            held = Plural(
                "The export holds {count} gold sentence.",
                "The export holds {count} gold sentences.",
                self.count,
            )
        else:
            held = Plural(
                "The export holds {count} sentence.",
                "The export holds {count} sentences.",
                self.count,
            )
        lacking = counts.sentences - counts.done if is_gold else 0
        others = counts.sentences - lacking - self.count
        left_out = [
            Message("It leaves out {count} without gold.", count=f"{lacking:,}")
            if lacking
            else None,
            Message("It leaves out {count} by your choices.", count=f"{others:,}")
            if others
            else None,
        ]
        return str(Paragraph([held, *left_out, *self._split_remarks(), self._early_gold()]))

    def _split_remarks(self) -> Iterator[Message]:
        if not self.splits:
            held_out = self.project.imports.filter(published=True, split__in=[DEV, TEST])
            if held_out.exists() and not self.request.import_id:
                yield Message("It mixes the imported splits. Export splits to keep them apart.")
            return
        sizes = {name: len(ids) for name, ids in self.splits.ids.items()}
        yield Message("Splits: {splits}.", splits=", ".join(f"{s} {n:,}" for s, n in sizes.items()))
        if self.splits.picked:
            yield Message(
                "Left out of dev and test, because the model picked them for being hard: {count}.",
                count=f"{self.splits.picked:,}",
            )
        if self.splits.copies:
            yield Message(
                "Left out, because an imported dev or test split has the same text: {count}.",
                count=f"{self.splits.copies:,}",
            )
        wanted = {"train": True, DEV: self.request.dev, TEST: self.request.test}
        if any(wanted[name] and not sizes[name] for name in sizes):
            yield Message(
                "A split is empty. Documents stay whole unless you let them be parted, "
                "and imported splits stay as they came."
            )

    def _early_gold(self) -> Message | None:
        incomplete = self.labels.incomplete_sets
        early = self.selected.filter(gold_label_set__in=incomplete).count()
        caveat = Message(
            "{count} of them came before the latest label was added, and may lack it: "
            'only Spanloop JSONL gives each its "known_labels". '
            "The dashboard offers them for another look.",
            count=f"{early:,}",
        )
        return caveat if early else None

    def _files(self) -> Iterator[Output]:
        request, slug = self.request, self.project.slug
        parts: dict[str, Iterable[Sequence[int]]] = {slug: id_batches(self.selected)}
        if self.splits:
            parts = {
                name: [ids[first : first + BATCH] for first in range(0, len(ids), BATCH)]
                for name, ids in self.splits.ids.items()
                if ids and request.split in ("", name)
            }
        contents = {name: Contents() for name in parts}
        for name, batches in parts.items():
            documents = self._documents(batches)
            counted = contents[name].counting(documents) if self.is_folder else documents
            yield from write_files(counted, request.format, name, request.writing, Report())
        if self.is_folder:
            card = dataset_card(
                self.project, self.labels, request.format, contents, self.describe()
            )
            yield Output("README.md", [card.encode()])

    def _documents(self, batches: Iterable[Sequence[int]]) -> Iterator[Document]:
        request = self.request
        loader = Loader(
            self.labels, request.per_document or FORMATS[request.format].is_folder, request.answers
        )
        for batch in batches:
            for document, _ in loader.documents(batch):
                if request.state not in _MIXED:  # one may have gained or lost its gold just now
                    is_gold = request.state in GOLD_STATES
                    document.sentences = [
                        s for s in document.sentences if (s.spans is not None) == is_gold
                    ]
                yield document
