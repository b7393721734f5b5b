"""What `audit` returns. These classes may gain fields."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lookalike.results import DuplicateGroup


class Leak(NamedTuple):
    path: Path
    copy: Path
    """It lies in `against`. Either may be a crop or an edit of the other. Of several, `path` is the closest."""


@dataclass(frozen=True)
class WrongLabel:
    path: Path
    label: str
    suggested: str
    score: float
    """The chance that the label is wrong, if about 3% of them are."""


@dataclass(frozen=True)
class AuditReport:
    """What is wrong with a data set."""

    folder: Path
    pictures: int
    duplicates: list[DuplicateGroup]
    conflicts: list[DuplicateGroup]
    """Those of `duplicates` that are filed under more than one class."""
    leaks: list[Leak]
    wrong_labels: list[WrongLabel]
    """The most suspect first."""
    outliers: list[Path]
    """The oddest first."""
    skipped: list[tuple[Path, str]]
    """Each file that may hold pictures and was not read, with the reason."""
    page: Path | None = None
    """The HTML page, if a report was asked for."""
    passed_over: dict[str, int] = field(default_factory=dict)
    """How many files of other kinds the folders hold, by extension, as in `{".tar": 3}`."""
