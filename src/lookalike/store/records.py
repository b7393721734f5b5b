"""What the catalogue holds, as values."""

import json
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from lookalike.files.stamps import Stamp, current_stamp
from lookalike.filters import Conditions
from lookalike.media.metadata.facts import Metadata, SidecarDates, capture_time
from lookalike.media.picture import ContentKind

SEARCH_ROLE, KEYPOINTS_ROLE, FLAWS_ROLE = "search", "keypoints", "flaws"
TEXT_ROLE, TEXT_THUMBNAIL_ROLE = "text", "text-thumbnails"

NO_DIRECTORY = 0
"""The directory of an item. NULL would let two items share a key."""

EntryKind = Literal["file", "item"]

UNKNOWN_INODE_PATH, UNKNOWN_MOUNT = "", "mount"
"""The inode paths of directories from format 1. It knew only whether one lay on another drive than its added folder."""


class DamagedValueError(sqlite3.DatabaseError):
    """SQLite read a value without complaint, but it is not one that was stored."""


class Commit(NamedTuple):
    number: int
    token: str


@dataclass(frozen=True)
class SetSettings:
    row_dtype: str | None = None
    row_width: int | None = None
    """None where descriptors differ in length."""
    model: str | None = None
    model_digest: str | None = None
    uses_signs: bool = False
    points: int | None = None
    """How many keypoints a picture gets, unless it is the default."""


@dataclass(frozen=True)
class DescriptorSet:
    """All that decides which descriptor a picture gets, and how far the set is filled."""

    id: int
    role: str | None
    extractor: str
    """Its name in `indexing/extractors.py`."""
    method: str | None
    """For the rows of a method."""
    version: int
    settings: SetSettings = SetSettings()
    vocabulary: str | None = None
    """Its digest."""
    is_wanted: bool = field(default=True, compare=False)
    may_have_gaps: bool = field(default=False, compare=False)
    file_stem: str = ""
    """How the names of its derived files start."""

    @property
    def table(self) -> str:
        return f"descriptors_{self.id:d}"

    @property
    def name(self) -> str:
        return self.method or self.extractor


@dataclass(frozen=True)
class Folder:
    """A folder that the user added."""

    path: bytes
    exclude: tuple[str, ...] | None = None
    max_pixels: int | None = None
    videos: bool | None = None


class Directory(NamedTuple):
    id: int
    inode_path: str


class FileEntry(NamedTuple):
    """An indexed file, as the indexing sees it."""

    id: int
    path: bytes
    stamp: Stamp
    content_id: int
    added_by_name: bool
    inode_path: str
    is_provisional: bool

    def is_unchanged(self) -> bool:
        return not self.is_provisional and current_stamp(self.path) == self.stamp


class Failure(NamedTuple):
    stamp: Stamp
    max_pixels: int
    decoders: int
    reason: str | None


class StoredEntry(NamedTuple):
    """An indexed file or an item, with one of its pictures: all that a result tells."""

    entry_id: int
    kind: EntryKind
    path: bytes
    """Empty for an item."""
    key: bytes
    """Empty for a file."""
    stamp: Stamp
    is_provisional: bool
    """Only the file's preview was described, under a hash of its own."""
    attributes: str | None
    hash: bytes
    content_kind: ContentKind
    size: int
    metadata: str
    picture_id: int
    page: int | None
    time: float | None
    width: int
    height: int
    xmp_date: str | None
    takeout_date: str | None

    def taken(self, metadata: Metadata) -> datetime | None:
        """Given its own metadata, parsed."""
        if not (self.xmp_date or self.takeout_date):
            return metadata.taken
        return SidecarDates(capture_time(self.xmp_date or ""), capture_time(self.takeout_date or "")).taken(
            metadata.taken
        )

    def passes(self, conditions: Conditions) -> bool:
        metadata, attributes = parsed(Metadata, self.metadata), parsed(dict, self.attributes or "{}")
        return conditions.admit(self.taken(metadata), metadata.camera, min(self.width, self.height), attributes)

    @property
    def is_item(self) -> bool:
        return self.kind == "item"

    @property
    def is_video(self) -> bool:
        return self.content_kind == "video"

    def is_unchanged(self) -> bool:
        """Its file is within reach, and by its stamp still holds this content."""
        return not self.is_provisional and current_stamp(self.path) == self.stamp


@dataclass(frozen=True)
class DescribedPicture:
    width: int
    height: int
    descriptors: dict[int, bytes]
    """By the set's id."""
    page: int | None = None
    time: float | None = None


@dataclass(frozen=True)
class Content:
    """A file's bytes, described once however many files hold them."""

    hash: bytes
    size: int
    metadata: Metadata
    pictures: tuple[DescribedPicture, ...]
    kind: ContentKind = "still"
    loss: str | None = None
    """What could not be read of it. That is reported once, and not stored."""


def as_json(value: Metadata | SetSettings) -> str:
    """What equals the default is left out."""
    fields = {name: each for name, each in vars(value).items() if each != getattr(type(value), name)}
    return json.dumps(fields, separators=(",", ":"))


def parsed(kind: Any, text: str) -> Any:
    """The opposite of `as_json`, or a `tuple` or `dict` from its JSON."""
    try:
        value = json.loads(text)
        if kind in (tuple, dict):
            return kind(value)
        return kind(**{name: tuple(each) if isinstance(each, list) else each for name, each in value.items()})
    except (ValueError, TypeError, AttributeError) as error:
        raise DamagedValueError("a stored value cannot be read") from error
