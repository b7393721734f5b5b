"""What `audit` returns. These classes may gain fields."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lookalike.results import DuplicateGroup, Flaw


class Leak(NamedTuple):
    """A test picture, `copy`, with the closest picture that a model sees before it."""

    path: Path
    copy: Path
    """It lies in a later split, or in `against`. Either may be a crop or an edit of the other."""


class LeftOut(NamedTuple):
    """A file that the clean data set lacks."""

    path: Path
    reason: str
    kept: Path | None = None
    """The picture that it is a copy of."""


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
    """Each group lies within one split."""
    conflicts: list[DuplicateGroup]
    """Copies whose classes or boxes differ: those of `duplicates`, and those that lie in two splits."""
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
    """How many files of other kinds the folders hold, by extension, as in `{".mp4": 3}`."""
    flaws: list[Flaw] = field(default_factory=list)
    """Blurry, dark, bright, blank and damaged pictures, the worst first."""
    missing_pictures: list[tuple[Path, str]] = field(default_factory=list)
    """Labels without their pictures: the picture that a listing names, or else the label's file; and the reason."""
    unlabelled: list[Path] = field(default_factory=list)
    """Pictures without a label, in a split where others have one."""
    splits: dict[str, int] = field(default_factory=dict)
    """How many of the pictures each split has."""
    has_test_set: bool = False
    """False if there is only one split, so that nothing could leak."""
    clean: Path | None = None
    """The folder of the clean data set, if one was asked for."""
    left_out: list[LeftOut] = field(default_factory=list)
