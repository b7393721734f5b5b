"""What the index returns. These classes may gain fields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Self

Relation = Literal["first", "identical", "same-pixels", "reduced", "edited", "better", "similar"]
Decision = Literal["keep", "reject"]
FlawKind = Literal["blurry", "dark", "bright", "blank", "damaged"]


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What every result tells of its picture. None of it counts when results are compared or hashed."""

    key: str = field(default="", compare=False, repr=False)
    """An item's key; for a file, its path as text."""
    width: int | None = field(default=None, compare=False, repr=False)
    height: int | None = field(default=None, compare=False, repr=False)
    """Of the upright original."""
    bytes: int | None = field(default=None, compare=False, repr=False)
    taken: datetime | None = field(default=None, compare=False, repr=False)
    """From an XMP sidecar, or else by the camera's clock, or else from Takeout's JSON; without a time zone."""
    camera: str | None = field(default=None, compare=False, repr=False)
    attributes: Mapping[str, str | float | bool] = field(default_factory=dict, compare=False, repr=False)
    page: int | None = field(default=None, compare=False, repr=False)
    time: float | None = field(default=None, compare=False, repr=False)
    """Which page or second matched, in a file that holds several pictures."""

    def __post_init__(self) -> None:
        if not self.key:
            object.__setattr__(self, "key", str(getattr(self, "path", None) or ""))

    @property
    def place(self) -> str:
        """As in "page 2" or "at 1:05"; empty where the whole file is meant."""
        if isinstance(self, GroupFile | Label | Flaw) or (self.page is None and self.time is None):
            return ""
        if self.time is None:
            return f"page {(self.page or 0) + 1}"
        minutes, seconds = divmod(int(self.time), 60)
        return f"at {minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"at {minutes}:{seconds:02}"


@dataclass(frozen=True)
class Entry(Facts):
    """An indexed file, or an item."""

    id: int
    """It stands for one version of one file, and is never used again in this index."""
    path: Path | None
    """None for an item, here and in every result."""
    offline: bool
    hash: str
    """Files with the same bytes have the same hash."""
    modified: datetime | None
    mark: Decision | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Match(Facts):
    """A picture that looks like the query."""

    path: Path | None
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
class Label(Facts):
    """The class that a picture seems to belong to."""

    path: Path | None
    label: str | None
    """None if it belongs to none of the classes, is less sure than was asked for, or could not be looked at."""
    confidence: float
    """The chance that the best class is right, if the picture belongs to any of them."""
    offline: bool = False


@dataclass(frozen=True)
class GroupFile(Facts):
    """One file of a `DuplicateGroup`."""

    path: Path | None
    offline: bool = False
    link: bool = False
    """It is a symbolic link, or a second name of a file that comes earlier in the group."""
    relation: Relation = "first"
    """To the group's first file."""
    spare: bool = False
    """Both files were read just now, and nothing is lost without this one."""
    reason: str = ""
    """Why the first leads, or why this one is or is not spare."""
    mark: Decision | None = None


@dataclass(frozen=True)
class DuplicateGroup:
    """Files that show the same picture, the best copy first. `scores[i]` compares `paths[i]` with `paths[0]`."""

    kind: Literal["identical", "copy", "similar"]
    paths: list[Path | None]
    scores: list[float]
    files: list[GroupFile] = field(repr=False)
    """One for each path."""


@dataclass(frozen=True)
class Flaw(Facts):
    """A picture that seems spoilt."""

    path: Path | None
    kind: FlawKind
    score: float
    """From 0 to 1; the higher, the worse."""
    reason: str = ""
    offline: bool = False


class _Ends(NamedTuple):
    source: Path
    target: Path | None
    """None for the system's bin, and in a plan without a target."""


class Move(_Ends):
    """It unpacks as its source and its target."""

    reason: str
    kept: Path | None
    """The file that holds it. If there is none, something leaves the library."""

    def __new__(cls, source: Path, target: Path | None, reason: str = "", kept: Path | None = None) -> Self:
        move = super().__new__(cls, source, target)
        move.reason, move.kept = reason, kept
        return move


class Left(NamedTuple):
    path: Path
    reason: str


@dataclass(frozen=True)
class TidyReport:
    """What `tidy` or `undo` moved, or would move, and what stays where it is."""

    moves: list[Move]
    left: list[Left]
    bytes: int
    """Of all the files in `moves`."""
    applied: bool
    failed: list[Left]
    """Those of `left` that should have moved, and could not."""
    sidecars: list[Path] = field(default_factory=list)
    """The XMP files that `carry` wrote or would write, or that `undo` took back."""


@dataclass(frozen=True)
class Tidy:
    """One that can be undone."""

    id: int
    when: datetime | None
    """None if an early release made it."""
    folders: list[Path]
    """Where its files came from."""
    files: int
    bytes: int
    target: Path


@dataclass(frozen=True)
class FolderOverlap:
    """How much of a folder, with all below it, is held elsewhere."""

    path: Path
    files: int
    bytes: int
    lacking: list[Path]
    """The files that nothing elsewhere holds, and what could not be looked at."""
    held_in: list[Path]
    """The folders that hold the rest, most first."""
    spare: bool
    """All spare folders can go together, with nothing lost."""
    reason: str = ""
    """Why it is not spare."""
    reasons: Mapping[Path, str] = field(default_factory=dict, compare=False, repr=False)
    """Why each of `lacking` is not held."""
    unread: list[Path] = field(default_factory=list)
    """Those of `lacking` that are unreadable or offline."""


class Copy(NamedTuple):
    source: Path
    target: Path
    reason: str


class Held(NamedTuple):
    path: Path
    by: Path


@dataclass(frozen=True)
class MergeReport:
    """What `merge` copied, or would copy, and why it need not copy the rest."""

    copies: list[Copy]
    sidecars: list[Path]
    held: list[Held]
    skipped: list[Left]
    """What could not be read or copied."""
    applied: bool
    bytes: int = 0
    """Of all the files in `copies`."""


class NewFiles(list[Path]):
    """The files that a library lacks, sorted."""

    def __init__(self, reasons: Mapping[Path, str], unread: list[Path]) -> None:
        super().__init__(sorted(reasons))
        self.reasons = {path: reasons[path] for path in self}
        """Why each is not held."""
        self.unread = unread
        """Those of them that could be neither compared nor copied, such as a folder that cannot be listed."""


@dataclass(frozen=True)
class AddReport:
    """How many files a run found in each state."""

    added: int
    updated: int
    moved: int
    unchanged: int
    removed: int
    skipped: list[tuple[Path | str, str]]
    """Each file, folder or item's key that could not be read, with the reason."""
    offline: int
    """Entries that stay although their files were not found, since those may only be out of reach."""
    offline_folders: list[Path]
    """Where they lie."""
    in_cloud: int
    """Placeholders, which were not read so that they would not be downloaded."""
    passed_over: dict[str, int]
    """How many files of other kinds the folders hold, by extension, as in `{".mp4": 3}`."""
    partial: list[tuple[Path, str]]
    """Each file that this run could index only in part, with the reason."""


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
    described: dict[str, int]
    """For each set of descriptors, how many pictures have one."""
    newer_version: int | None
    """The newest version of the method, if the index has an older one."""
    points: int | None
    """The most keypoints that a picture gets, if they are on."""
    text: bool
    """Whether `add` describes every picture for text search."""
    text_model: str | None
    items: int
    identity: str
    """It tells this index from any other, even one made at the same path. Entries' ids hold only within it."""


@dataclass(frozen=True)
class Progress:
    """How far a long job has come. `total` is 0 while it is unknown."""

    stage: str
    done: int
    total: int


ProgressCallback = Callable[[Progress], object]


def ignore_progress(progress: Progress) -> None:
    """The callback of a caller who gave none."""
