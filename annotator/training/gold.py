"""A project's gold, parted into what models learn from and what they are scored on."""

from dataclasses import dataclass, field

from annotator.exchange.models import Import
from annotator.labelling.queries import for_tagger, gold_sentences, published_sentences
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.text.documents import Sentence


@dataclass
class Gold:
    training: list[Sentence] = field(default_factory=list)
    check: list[Sentence] = field(default_factory=list)
    also_outside_check: set[str] = field(default_factory=set)
    """Held-out texts with a copy elsewhere, which an earlier model may have learned from."""


def load_gold(project: Project, labels: Labels) -> Gold:
    """No copy of a check or test sentence is trained on, whether or not it has gold yet."""
    tests = set(project.imports.filter(split=Import.Split.TEST).values_list("pk", flat=True))
    rows = list(gold_sentences(project).defer("columns").order_by("pk"))
    digests = published_sentences(project).values_list("digest", flat=True)
    held_out = {*digests.filter(in_check_set=True), *digests.filter(source__in=tests)}
    gold = Gold()
    for row in rows:
        if row.digest not in held_out:
            gold.training.append(for_tagger(row, labels))
        elif row.source_id not in tests:
            if row.in_check_set:
                gold.check.append(for_tagger(row, labels))
            else:
                gold.also_outside_check.add(row.text)
    return gold
