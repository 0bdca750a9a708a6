"""From the spans that a file gives to those that a sentence can hold, counting the rest."""

from collections.abc import Iterable, Mapping, Sequence

from tagger.errors import TaggerError, quoted
from tagger.formats.source import Fatal, Source
from tagger.text.documents import Sentence
from tagger.text.schemes import Tag, parse_tag, tags_to_spans
from tagger.text.spans import Range, Span, clean_label, clean_span, outermost
from tagger.text.tasks import UNTAGGED


def settle(source: Source, spans: Iterable[Span], text: str) -> list[Span] | None:
    """Renamed, sorted and without overlaps. Where labels are ignored, none is even looked at."""
    options = source.options
    if options.ignore_labels:
        return None
    kept, end, in_order = [], 0, True
    for given in spans:
        span = clean_span(given, text)
        source.report.labels[span.label] += 1
        if options.label_map or options.allowed_labels is not None:
            if not (label := renamed(source, span.label)):
                source.note("dropped")
                continue
            span = Span(span.start, span.end, label)
        in_order, end = in_order and span.start >= end, span.end
        kept.append(span)
    if in_order:
        return kept
    distinct = dict.fromkeys(kept)
    apart = outermost(distinct, len(text))
    source.note("repeats", len(kept) - len(distinct))
    source.note("overlaps", len(distinct) - len(apart))
    return apart


def renamed(source: Source, label: str) -> str:
    """Empty if the label is dropped."""
    name, allowed = source.options.label_map.get(label, label), source.options.allowed_labels
    if name and allowed is not None and clean_label(name) not in allowed:
        raise Fatal(
            'The label "{label}" is not one of {choices}. Add the label, or correct it.',
            label=name,
            choices=", ".join(sorted(allowed)),
        )
    return name and clean_label(name)


def free_name(annotator: object, answers: Mapping[str, object]) -> str:
    """One person may have answered twice."""
    return f"{annotator} ({len(answers) + 1})" if str(annotator) in answers else str(annotator)


def settle_answers(
    source: Source,
    sentence: Sentence,
    answers: Mapping[str, Iterable[Span]],
    keep_single: bool = False,
) -> None:
    """What all of a record's annotators agree on is its gold."""
    if source.options.ignore_labels or not answers:
        return
    given = {name: settle(source, own, sentence.text) or [] for name, own in answers.items()}
    first, *others = given.values()
    sentence.answers = given if others or keep_single else None
    if all(other == first for other in others):
        sentence.spans = first
        source.note("repeats", len(first) * len(others))
    else:
        sentence.suggestions = max(given.values(), key=list(given.values()).count)
        source.note("disputed")


def spans_of_tags(
    source: Source, cells: Iterable[object], tokens: Sequence[Range]
) -> Iterable[Span]:
    """Read only when the first span is asked for."""
    given = list(cells)
    if source.options.task == "tags":
        pairs = zip(tokens, (str(cell).strip() for cell in given), strict=True)
        yield from (Span(*token, tag) for token, tag in pairs if tag not in ("", UNTAGGED))
        return
    # With no B- or I- at all, as in Few-NERD, a tag is a label's name.
    names = {cell for cell in given if isinstance(cell, str) and cell[:1].isalpha()} - {"O"}
    is_bare = "O" in given and not any(map(parse_tag, names))
    tags = (Tag(str(cell)) if is_bare and str(cell) in names else read_tag(cell) for cell in given)
    yield from tags_to_spans(tags, tokens)


def read_tag(cell: object) -> Tag:
    if isinstance(cell, str) and (tag := parse_tag(cell.strip())):
        return tag
    raise TaggerError("{tag} is not a tag. Use O, or B- or I- and a label.", tag=quoted(cell))


def name_tags(source: Source, cells: Sequence[object]) -> Sequence[object]:
    """Integer tags by the names that the user has given them."""
    names = source.options.tag_names
    if source.options.ignore_labels or not cells or not all(str(c).isdecimal() for c in cells):
        return cells
    source.facts.wants_tag_names = True
    if not names:
        raise Fatal(
            "The tags are numbers, and the file does not say what they stand for. "
            "Give their names in order, from 0 (--tag-names O,B-PER,I-PER,…)."
        )
    by_number = {str(number): name for number, name in enumerate(names)}
    if unnamed := {str(cell) for cell in cells} - by_number.keys():
        raise TaggerError(
            "The tag {tag} has no name: {count} names were given.",
            tag=quoted(min(unnamed)),
            count=len(names),
        )
    return [by_number[str(cell)] for cell in cells]
