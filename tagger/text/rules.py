"""Regular expressions and token patterns. Matching has a time limit, since users write them."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

import orjson
import regex

from tagger.errors import TaggerError, quoted
from tagger.text.spans import Range

MAX_RULE_LENGTH = 2000

EXPRESSION = regex.compile(r"/(.+)/(i?)")
TOKEN_PATTERN = regex.compile(r"\[\s*\{.*\}\s*\]")

# Compiling writes each counted repeat out in full, and has no time limit.
_MOST_REPEATS = 100_000
_COUNT = regex.compile(r"\{\s*(\d+)")
_COUNT_OF_GROUP = regex.compile(r"\)\s*\{\s*(\d+)")
_OPERATOR = regex.compile(r"[?*+!]|\{\d*,?\d*\}")
_PUNCTUATION = regex.compile(r"\p{P}+")
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*|[〇零一二三四五六七八九十百千万亿两]")
_ATTRIBUTES: dict[str, Callable[[str], object]] = {
    "TEXT": str,
    "ORTH": str,
    "LOWER": str.lower,
    "LENGTH": len,
    "IS_ALPHA": str.isalpha,
    "IS_DIGIT": str.isdigit,
    "IS_LOWER": str.islower,
    "IS_UPPER": str.isupper,
    "IS_TITLE": str.istitle,
    "IS_PUNCT": lambda word: bool(_PUNCTUATION.fullmatch(word)),
    "LIKE_NUM": lambda word: bool(_NUMBER.fullmatch(word)),
}

TimeLeft = Callable[[], float]
Test = Callable[[str, TimeLeft], bool]
Rule = Callable[[str, Sequence[Range], TimeLeft], Iterator[Range]]
"""Finds ranges of a text that has these tokens. Raises TimeoutError once no time is left."""


def is_rule(line: str) -> bool:
    return line[:1] in "/[" and bool(EXPRESSION.fullmatch(line) or TOKEN_PATTERN.fullmatch(line))


def compile_rule(line: str) -> Rule:
    if len(line) > MAX_RULE_LENGTH:
        raise TaggerError(
            "The rule {rule} is over the limit of {limit} characters. Split it.",
            rule=quoted(line),
            limit=f"{MAX_RULE_LENGTH:,}",
        )
    if written := EXPRESSION.fullmatch(line):
        return _expression_rule(_compiled(written[1], regex.IGNORECASE if written[2] else 0))
    try:
        parts = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise _unreadable(line, error) from None
    if not all(isinstance(part, dict) for part in parts):
        raise _unreadable(line, "{…}, {…}")
    return _token_rule([{key.upper(): value for key, value in part.items()} for part in parts])


def _compiled(expression: str, flags: int = 0) -> "regex.Pattern[str]":
    own, of_groups = _COUNT.findall(expression), _COUNT_OF_GROUP.findall(expression)
    if max(map(int, own), default=1) * prod(max(int(n), 1) for n in of_groups) > _MOST_REPEATS:
        raise TaggerError("The rule {rule} repeats too often.", rule=quoted(expression))
    try:
        return regex.compile(expression, flags)
    except (regex.error, RecursionError, KeyError, ValueError) as error:
        raise _unreadable(expression, error) from None


def _expression_rule(expression: "regex.Pattern[str]") -> Rule:
    group = "span" if "span" in expression.groupindex else 0
    return lambda text, _, time_left: (
        match.span(group) for match in expression.finditer(text, timeout=time_left())
    )


def _token_rule(parts: Sequence[dict[str, Any]]) -> Rule:
    """Each token becomes a digit for each part, 1 if it fits. An expression then matches those."""
    width, written = len(parts) + 1, ""
    for place, part in enumerate(parts):
        operator = str(part.pop("OP", ""))
        if operator and not _OPERATOR.fullmatch(operator):
            raise _unreadable(operator, "OP: ? * + ! {2,3}")
        fits, count = ("0", "") if operator == "!" else ("1", operator)
        written += f"(?:>{'.' * place}{fits}{'.' * (len(parts) - 1 - place)}){count}"
    expression = _compiled(written)
    tests = [[_test(*item) for item in part.items()] for part in parts]

    def find(text: str, tokens: Sequence[Range], time_left: TimeLeft) -> Iterator[Range]:
        words = [text[start:end] for start, end in tokens]
        digits = {
            word: ">" + "".join(["01"[all(t(word, time_left) for t in own)] for own in tests])
            for word in set(words)
        }
        for match in expression.finditer(
            "".join(map(digits.__getitem__, words)), timeout=time_left()
        ):
            if match[0]:
                yield tokens[match.start() // width][0], tokens[match.end() // width - 1][1]

    return find


def _test(name: str, wanted: object) -> Test:
    if name not in _ATTRIBUTES:
        raise TaggerError(
            "A token has no attribute {name}. Choose from {choices}.",
            name=quoted(name),
            choices=", ".join(_ATTRIBUTES),
        )
    read = _ATTRIBUTES[name]
    if not isinstance(wanted, dict):
        wanted = {"IN": [wanted]}
    match [(key.upper(), value) for key, value in wanted.items()]:
        case [("IN" | "NOT_IN" as kind, list(values))]:
            return lambda word, _: (read(word) in values) == (kind == "IN")
        case [("REGEX", str(written))]:
            search = _compiled(written).search
            return lambda word, time_left: bool(search(str(read(word)), timeout=time_left()))
    raise _unreadable(wanted, "IN, NOT_IN, REGEX")


def _unreadable(rule: object, reason: object) -> TaggerError:
    return TaggerError(
        "The rule {rule} cannot be read ({reason}).", rule=quoted(rule), reason=reason
    )
