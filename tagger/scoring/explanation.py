"""Why a model gave a sentence's tokens their tags."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Explanation:
    tags: list[str]
    transitions: list[list[float | None]]
    """[from, to], with START and END after the tags. None is forbidden."""
    tokens: list[str] = field(default_factory=list)
    emissions: list[list[float]] = field(default_factory=list)
    marginals: list[list[float]] = field(default_factory=list)
    """[tokens, tags]"""
    path: list[int] = field(default_factory=list)
    """The tags that decoding chose."""

    @property
    def greedy(self) -> list[int]:
        """Each token's best tag by its emission alone."""
        return [scores.index(max(scores)) for scores in self.emissions]
