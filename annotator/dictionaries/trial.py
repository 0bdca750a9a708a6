"""What some entries would match in the pile, and how often the gold agrees."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic

from django.db.models import QuerySet

from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, sentences_in
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.gold import training_rows
from tagger.text import documents
from tagger.text.lexicon import Lexicon, Record
from tagger.text.spans import Span

_SECONDS = 0.15
_AT_ONCE = 500
_EXAMPLES, _WORST = 10, 8
_MARGIN_CHARACTERS = 100


@dataclass
class Example:
    text: str
    spans: list[Span]


@dataclass(frozen=True)
class Miss:
    pattern: str
    right: int
    wrong: int


@dataclass
class Trial:
    searched: int = 0
    """Sentences of the pile; all of them, if `is_whole`."""
    is_whole: bool = True
    matches: int = 0
    examples: list[Example] = field(default_factory=list)
    gold_searched: int = 0
    right: int = 0
    wrong: int = 0
    worst: list[Miss] = field(default_factory=list)

    @property
    def precision(self) -> float | None:
        return self.right / (self.right + self.wrong) if self.right + self.wrong else None


def try_out(project: Project, labels: Labels, lexicon: Lexicon) -> Trial:
    """As much as can be read in a moment, less the check set, which must stay a fair test."""
    trial, pile = Trial(), sentences_in(project, Sentence.State.OPEN)
    lexicon.spans(documents.Sentence(""))  # prepares it before the clock starts
    for sentence in _for_a_moment(pile, labels):
        trial.searched += 1
        spans = list(lexicon.spans(sentence))
        trial.matches += len(spans)
        if spans and len(trial.examples) < _EXAMPLES:
            trial.examples.append(_excerpt(sentence.text, spans))
    trial.is_whole = not pile[trial.searched :].exists()
    record = Record(lexicon, _for_a_moment(training_rows(project), labels))
    trial.gold_searched = record.sentences
    trial.right, trial.wrong = record.right.total(), record.wrong.total()
    worst = record.wrong.most_common(_WORST)
    trial.worst = [Miss(entry.pattern, record.right[entry], wrong) for entry, wrong in worst]
    return trial


def _for_a_moment(rows: QuerySet[Sentence], labels: Labels) -> Iterator[documents.Sentence]:
    """In the order of their hashes, which is a random sample."""
    needed = rows.only("text", "tokens", "gold", "start", "gold_label_set").order_by("digest")
    deadline = None
    for row in needed.iterator(_AT_ONCE):
        yield for_tagger(row, labels)
        if monotonic() > (deadline := deadline or monotonic() + _SECONDS):
            return


def _excerpt(text: str, spans: list[Span]) -> Example:
    first = max(0, spans[0].start - _MARGIN_CHARACTERS)
    stop = spans[0].end + 2 * _MARGIN_CHARACTERS
    lead, trail = "…" * (first > 0), "…" * (stop < len(text))
    shown = [span.moved(len(lead) - first) for span in spans if span.end <= stop]
    return Example(lead + text[first:stop] + trail, shown)
