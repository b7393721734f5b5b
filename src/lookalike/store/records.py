"""What the catalogue holds, as values."""

import json
import sqlite3
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lookalike.files.stamps import Stamp
from lookalike.media.metadata.facts import Metadata

SEARCH_ROLE, KEYPOINTS_ROLE = "search", "keypoints"
TEXT_ROLE, TEXT_THUMBNAIL_ROLE = "text", "text-thumbnails"

ITEMS = 0
"""The directory of every item."""
ITEM_MARK = b"\0"
"""With its key after it, this stands for an item's path. No system takes that for a file's, whatever the key."""

UNKNOWN_TRAIL, UNKNOWN_MOUNT = "", "mount"
"""The trails of directories from format 1. It knew only whether one lay on another drive than its added folder."""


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
    method: str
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


@dataclass(frozen=True)
class Folder:
    """A folder that the user added."""

    path: bytes
    exclude: tuple[str, ...] | None = None
    max_pixels: int | None = None
    videos: bool | None = None


class Directory(NamedTuple):
    id: int
    trail: str


class FileEntry(NamedTuple):
    """An indexed file, as the indexing sees it."""

    id: int
    path: bytes
    stamp: Stamp
    content_id: int
    added_by_name: bool
    trail: str


class Failure(NamedTuple):
    stamp: Stamp
    max_pixels: int
    decoders: int
    reason: str | None


class FilePicture(NamedTuple):
    """An indexed file or an item, with one of its pictures: all that a result tells."""

    entry_id: int
    path: bytes
    stamp: Stamp
    attributes: str | None
    hash: bytes
    size: int
    metadata: str
    picture_id: int
    page: int | None
    time: float | None
    width: int
    height: int

    @property
    def is_item(self) -> bool:
        return self.path.startswith(ITEM_MARK)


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
