"""What `evaluate` returns. These classes may gain fields."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ClassScores:
    """The means over one class's queries. mAP and P@10 are None for a class of one picture."""

    pictures: int
    arr: float
    anmrr: float
    map: float | None
    p10: float | None


@dataclass(frozen=True)
class MethodScores:
    """The means over all queries, for one method at one weighting."""

    method: str
    """A method's name, or the descriptor file's name and metric."""
    weights: tuple[float, ...] | None
    arr: float
    anmrr: float
    map: float | None
    p10: float | None
    classes: dict[str, ClassScores]
    vocabulary: str | None
    """The vocabulary's digest."""
    vocabulary_source: str | None
    """One of "built-in", "file" and "trained"."""
    reranked: bool
    accuracy: float | None
    """Of sorting the pictures from a few examples of each class, if that was asked for."""
    variant: str
    """It is "re-ranked" or "plain", if the method is scored both ways."""

    @property
    def title(self) -> str:
        """The method with its weights, as tables name it."""
        return " ".join(filter(None, (self.method, ratio(self.weights), self.variant)))


@dataclass(frozen=True)
class EvaluationReport:
    """What `evaluate` measured."""

    folder: Path
    pictures: int
    scores: list[MethodScores]
    skipped: list[tuple[Path, str]]
    """Each loose or unreadable file, with the reason. They count in no class."""
    page: Path | None
    """The HTML page, if a report was asked for."""
    queries: int


def ratio(weights: tuple[float, ...] | None) -> str:
    return ":".join(f"{weight:.3g}" for weight in weights or ())
