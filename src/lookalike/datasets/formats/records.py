"""What every format is read into."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from lookalike.datasets.formats.disk import Disk
from lookalike.results import Left

File = tuple[PurePath, Path | bytes]
"""A file to write: its place in the output folder, and its original or its content."""

UNLISTED = "the data set's listing does not name it"


class Box(NamedTuple):
    """Its edges are shares of the picture's width and height."""

    label: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """One picture in one split."""

    path: Path
    split: str
    """Empty if the data set has none."""
    labels: frozenset[str] | None
    """None if nobody has labelled it. Empty if they found nothing in it."""
    boxes: tuple[Box, ...] = ()
    companions: tuple[Path, ...] = ()
    """The files that go wherever it goes: labels, captions, masks."""
    fault: str = ""
    """Why its labels cannot be read."""

    @property
    def label(self) -> str | None:
        """Its class, if it is an example of exactly one."""
        return next(iter(self.labels)) if self.labels and len(self.labels) == 1 and not self.boxes else None


class DataSet(ABC):
    def __init__(self, disk: Disk, root: Path) -> None:
        self.disk, self.root = disk, root
        self.records: list[Record] = []
        self.missing: list[Left] = []
        """Labels without their pictures."""
        self.unlisted: list[Path] = []
        """Pictures that lie among its own, and that its listing does not name."""
        self.passed_over = Counter[str]()

    @abstractmethod
    def files_of(self, kept: Sequence[Record]) -> Iterator[File]:
        """The data set as it is laid out, with only these records."""

    @abstractmethod
    def files_in_parts(self, parts: Mapping[Record, str]) -> Iterator[File]:
        """The data set with these records in new splits."""

    def pass_over(self, files: Iterable[Path]) -> list[Path]:
        """For files that are neither pictures nor labels. Gives those that are text, and so can hold no picture."""
        texts = []
        for path in files:
            self.passed_over[path.suffix.lower()] += 1
            if self.disk.is_text(path):
                texts.append(path)
            else:
                self.disk.problems[Left(path, "it is of a kind that is not read, and may hold pictures")] = None
        return texts


def common_folder(paths: Iterable[Path]) -> Path:
    return Path(os.path.commonpath({path.parent for path in paths}))
