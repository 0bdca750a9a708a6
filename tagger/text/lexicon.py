"""A lexicon: the phrases of dictionaries, and rules, each with a label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from time import process_time
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from tagger.errors import TaggerError, quoted
from tagger.text.documents import Sentence
from tagger.text.rules import compile_rule, is_rule
from tagger.text.spans import Range, Span, trim

MAX_ENTRIES = 1_000_000
MAX_RULES = 1000

_REMEMBERED = 200
_SECONDS_A_RULE = 0.25
_SECONDS_A_CHARACTER = 2e-5
_SECONDS_FOR_ALL_RULES = 4 * _SECONDS_A_RULE


class Entry(NamedTuple):
    pattern: str
    label: str
    is_rule: bool = False


class Match(NamedTuple):
    first: int
    stop: int
    """Tokens, half-open."""
    entry: Entry


def parse_entry(line: str, label: str) -> Entry:
    """A /regular expression/, a [{token pattern}], or else a phrase. A faulty rule is refused."""
    if is_rule(line := line.strip()):
        compile_rule(line)
        return Entry(line, label, is_rule=True)
    return Entry(" ".join(line.split()), label)


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = tuple(dict.fromkeys(entries))
        rules = [entry for entry in self.entries if entry.is_rule]
        if len(self.entries) > MAX_ENTRIES or len(rules) > MAX_RULES:
            raise TaggerError(
                "The limit is {phrases} phrases and {rules} rules. Remove some.",
                phrases=f"{MAX_ENTRIES:,}",
                rules=f"{MAX_RULES:,}",
            )
        self._rules = [(entry, compile_rule(entry.pattern)) for entry in rules]
        # The latest gold is matched again for each sentence that is handed out.
        self._of_rules = lru_cache(_REMEMBERED)(lambda *asked: [*self._rule_matches(*asked)])

    def __bool__(self) -> bool:
        return bool(self.entries)

    @cached_property
    def labels(self) -> list[str]:
        return sorted({entry.label for entry in self.entries})

    def matches(self, text: str, tokens: Sequence[Range]) -> list[Match]:
        """Every match that covers whole tokens. They may overlap."""
        return [
            *(self._of_rules(text, tuple(tokens)) if self._rules else ()),
            *self._phrase_matches(text, tokens),
        ]

    def spans(self, sentence: Sentence) -> dict[Span, Entry]:
        """The longest matches, from left to right, each with the entry that made it."""
        # Most sentences of a pile hold no phrase, and cutting them into tokens is the slow part.
        folded = " ".join(sentence.text.casefold().split())
        if not (self._rules or self._phrases[0].find_matches_as_indexes(folded)):
            return {}
        tokens = sentence.token_ranges()
        found = longest(self.matches(sentence.text, tokens))
        return {Span(tokens[first][0], tokens[stop - 1][1], e.label): e for first, stop, e in found}

    @cached_property
    def _phrases(self) -> tuple[AhoCorasick, list[list[Entry]]]:
        by_key = defaultdict(list)
        for entry in self.entries:
            if entry.pattern and not entry.is_rule:
                by_key[entry.pattern.casefold()].append(entry)
        return AhoCorasick(by_key, store_patterns=False), list(by_key.values())

    def _phrase_matches(self, text: str, tokens: Sequence[Range]) -> Iterator[Match]:
        """A phrase in lower case matches any case; another, only itself and its capitals."""
        firsts, stops, parts, position, last = {}, {}, [], 0, 0
        for index, (start, end) in enumerate(tokens):
            parts.append(part := " " * (start > last) + text[start:end].casefold())
            firsts[position + (start > last)] = index
            stops[position := position + len(part)] = index + 1
            last = end
        automaton, entries = self._phrases
        for key, start, end in automaton.find_matches_as_indexes("".join(parts), overlapping=True):
            if start in firsts and end in stops:
                first, stop = firsts[start], stops[end]
                written = " ".join(text[tokens[first][0] : tokens[stop - 1][1]].split())
                exact = (e for e in entries[key] if e.pattern == written)
                alike = (
                    e for e in entries[key] if e.pattern.islower() or e.pattern.upper() == written
                )
                if entry := next(exact, None) or next(alike, None):
                    yield Match(first, stop, entry)

    def _rule_matches(self, text: str, tokens: Sequence[Range]) -> Iterator[Match]:
        firsts = {start: index for index, (start, _) in enumerate(tokens)}
        stops = {end: index + 1 for index, (_, end) in enumerate(tokens)}
        extra = _SECONDS_A_CHARACTER * len(text)
        for_all = process_time() + _SECONDS_FOR_ALL_RULES + extra * len(self._rules)
        deadline = 0.0

        def time_left() -> float:
            if (left := deadline - process_time()) <= 0:
                raise TimeoutError
            return left

        for entry, rule in self._rules:
            deadline = min(for_all, process_time() + _SECONDS_A_RULE + extra)
            try:
                found = [trim(text, *one) for one in rule(text, tokens, time_left) if one[0] >= 0]
            except TimeoutError:
                raise TaggerError(
                    "The rule {rule} takes too long on {text}. Make it simpler.",
                    rule=quoted(entry.pattern),
                    text=quoted(text),
                ) from None
            for start, end in found:
                if start < end and start in firsts and end in stops:
                    yield Match(firsts[start], stops[end], entry)


def longest(matches: Iterable[Match]) -> list[Match]:
    """From left to right, the longest match that starts at each free token."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.first, -match.stop)):
        if not kept or kept[-1].stop <= match.first:
            kept.append(match)
    return kept


def learned_entries(labelled: Sequence[Sentence]) -> list[Entry]:
    """The gold's phrases, each with its usual label, but for those that it mostly leaves alone."""
    marked = defaultdict[str, Counter[str]](Counter)
    for sentence in labelled:
        for span in sentence.spans or ():
            marked[" ".join(sentence.text[span.start : span.end].split())][span.label] += 1
    usual = Lexicon(Entry(phrase, labels.most_common(1)[0][0]) for phrase, labels in marked.items())
    record = Record(usual, labelled)
    return [entry for entry in usual.entries if record.right[entry] >= record.wrong[entry]]


class Record:
    """How each entry's matches have fared against some gold."""

    def __init__(self, lexicon: Lexicon, labelled: Iterable[Sentence]) -> None:
        self.right, self.wrong, self.sentences = Counter[Entry](), Counter[Entry](), 0
        for sentence in labelled:
            self.sentences += 1
            gold, known = set(sentence.spans or ()), sentence.known_labels
            for span, entry in lexicon.spans(sentence).items():
                if known is None or entry.label in known:
                    (self.right if span in gold else self.wrong)[entry] += 1

    def confidence(self, entry: Entry) -> float:
        """0.8 for one that is untried, and under a half once it has only been wrong."""
        return (self.right[entry] + 1.2) / (self.right[entry] + self.wrong[entry] + 1.5)
