"""What the catalogue holds, as values."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lookalike.media.picture import Origin
from lookalike.media.walk import Stamp


class Commit(NamedTuple):
    number: int
    token: str


@dataclass(frozen=True)
class Settings:
    """How an index describes its pictures."""

    method: str
    method_version: int
    row_dtype: str
    row_width: int
    vocabulary_digest: str | None
    model: str | None
    model_digest: str | None
    keypoints: bool
    keypoints_version: int
    keypoints_missing: bool = False
    """Some content may have no keypoints. While this is false, no run needs to look for one."""


@dataclass(frozen=True)
class Folder:
    """A folder that the user added."""

    path: bytes
    exclude: tuple[str, ...] | None = None
    max_pixels: int | None = None


class Entry(NamedTuple):
    """An indexed file."""

    id: int
    path: bytes
    stamp: Stamp
    content_id: int
    added_by_name: bool


@dataclass(frozen=True)
class Content:
    """A picture's bytes, described once however many files hold them."""

    hash: bytes
    size: int
    width: int
    height: int
    origin: Origin
    row: bytes


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def origin_to_text(origin: Origin) -> str:
    return json.dumps({name: value for name, value in vars(origin).items() if value != getattr(Origin, name)})


def origin_from_text(text: str) -> Origin:
    facts = json.loads(text)
    return Origin(**facts | {"exposure": tuple(facts.get("exposure", Origin.exposure))})
