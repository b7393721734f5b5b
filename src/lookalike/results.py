"""What the index returns. These classes may gain fields."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Match:
    """A picture that looks like the query."""

    path: Path
    score: float
    """From 0 to 1."""
    offline: bool
    """The file cannot be reached now, as on an unplugged drive."""


@dataclass(frozen=True)
class Location(Match):
    """A picture in which the query was found."""

    box: tuple[int, int, int, int]
    """x, y, width, height, in pixels of the upright original at `path`."""
    kind: Literal["copy", "object"]


@dataclass(frozen=True)
class DuplicateGroup:
    """Files that show the same picture, the best copy first. `scores[i]` compares `paths[i]` with `paths[0]`."""

    kind: Literal["identical", "copy"]
    paths: list[Path]
    scores: list[float]


@dataclass(frozen=True)
class AddReport:
    """How many files a run found in each state."""

    added: int
    updated: int
    moved: int
    unchanged: int
    removed: int
    skipped: list[tuple[Path, str]]
    """Each file or folder that could not be read, with the reason."""


@dataclass(frozen=True)
class IndexInfo:
    """What an index holds, and whether it is sound."""

    path: Path
    format_version: int
    method: str
    method_version: int
    vocabulary: str | None
    """The vocabulary's digest."""
    model: str | None
    model_digest: str | None
    keypoints: bool
    files: int
    pictures: int
    """Distinct contents: byte-for-byte copies count once."""
    pictures_without_keypoints: int
    folders: list[Path]
    offline_folders: list[Path]
    forgotten: list[Path]
    """Paths that stay out until they are added by name."""
    bytes_on_disk: int
    sound: bool
    problems: list[str]


@dataclass(frozen=True)
class Progress:
    """How far a long job has come. `total` is 0 while it is unknown."""

    stage: str
    done: int
    total: int


ProgressCallback = Callable[[Progress], object]


def ignore_progress(progress: Progress) -> None:
    """The callback of a caller who gave none."""
