"""What the API sends. These objects may gain fields."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from lookalike import Entry, Progress, printable
from lookalike import Match as Found
from lookalike.web.uploads import Upload

PREFIX = "/api/v1"


def version_of(item: Entry | Upload) -> str:
    """It lets a browser keep a thumbnail, though another index may use the same id."""
    return item.hash[:16] if isinstance(item, Entry) else item.id


class Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(Model):
    detail: str
    """One line that names the cause."""
    parameter: str | None = None
    """The one that has a value of the wrong kind."""


class Picture(Model):
    id: str
    """It stands for one version of one file, or for an upload."""
    name: str
    path: str | None = None
    """None for an upload or an item. Control characters and bytes that are not UTF-8 are written as escapes."""
    bytes: int
    width: int
    """Of the upright original, as is the height."""
    height: int
    modified: datetime | None = None
    taken: datetime | None = None
    """From a sidecar, or by the camera's clock."""
    offline: bool = False
    thumbnail: str
    """The address of a small JPEG. Add `&size=large` for a large one."""
    key: str | None = None
    """An item's key, exactly as it was put; for a file, its path."""
    camera: str | None = None
    attributes: dict[str, str | int | float | bool] = {}
    page: int | None = None
    time: float | None = None
    """The second of a video that is shown, or that matched."""
    mark: Literal["keep", "reject"] | None = None

    @classmethod
    def of(cls, item: Entry | Upload, found: Found | None = None, **more: Any) -> Self:
        """`found` says which page or frame of it is meant."""
        facts = {"id": str(item.id), "thumbnail": f"{PREFIX}/pictures/{item.id}/thumbnail?v={version_of(item)}", **more}
        facts |= {"width": item.width, "height": item.height, "bytes": item.bytes or 0}
        if isinstance(item, Upload):
            return cls(name=printable(item.name), **facts)
        texts = {"name": item.path.name if item.path else item.key, "path": item.path, "camera": item.camera}
        facts |= {name: printable(text) for name, text in texts.items() if text}
        facts["key"] = printable(item.key) if item.path else item.key
        facts |= {name: getattr(item, name) for name in ("offline", "modified", "taken", "attributes", "mark")}
        facts |= {name: getattr(found or item, name) for name in ("page", "time", "width", "height")}
        facts["thumbnail"] += "".join(f"&{name}={facts[name]}" for name in ("page", "time") if facts[name])
        facts["thumbnail"] += "&offline" * item.offline  # Or a browser would go on showing the stand-in.
        return cls(**facts)


class Page(Model):
    pictures: list[Picture]
    next: str | None
    """Pass it as `after` for the next page. None on the last."""


class Match(Picture):
    score: float


class Location(Match):
    box: tuple[int, int, int, int]
    """x, y, width, height, in pixels of the upright original."""
    kind: Literal["copy", "object"]


class Stayed(Model):
    path: str
    reason: str


class WordMatches(Model):
    pictures: list[Match]
    seen: int
    """How many pictures the model has looked at. A better match may lie among the rest."""
    total: int
    kept: bool
    """False if the index could not keep what the model described, so that asking again sees no more."""


class Folder(Model):
    id: str
    name: str
    path: str
    depth: int
    pictures: int
    """In it and below it."""


class Status(Model):
    folder: str | None
    """The served folder; None if the whole index is served."""
    pictures: int
    revision: int
    """It rises whenever the index changes."""
    indexing: Progress | None
    """Set while the folder is being indexed. The stage `waiting` means that another program holds the index."""
    download: Progress | None
    """Set while the model for text search is being downloaded. It counts bytes."""
    skipped: int
    """How many files could not be read. `/skipped` lists them."""
    polls_every: float | None
    """Set, in seconds, while the folder cannot be watched and is looked through again and again."""
    problem: str | None
    """Why the folder could not be brought up to date."""
    method: str
    macro: float | None
    """The default weight of the macro part; None if the method has no parts to weigh."""
    can_explain: bool
    lacks_keypoints: bool
    """Some pictures were indexed without keypoints, so `locate` and `duplicates` miss their crops and edits."""
    max_upload_bytes: int
    library: str
    """Ids hold within one library. Any route refuses another `library` with status 410."""
    state: str
    """It changes whenever any answer may, also when a drive is unplugged."""
    index: str
    """Where the index lies, for commands."""
    allows_changes: bool
    can_undo: bool
    """Whether this library has a tidy that can be undone."""


class Panel(Model):
    kind: Literal["picture", "redrawn", "split", "areas", "points"]
    title: str
    note: str
    images: tuple[str, str]
    """A `data:` address for each of the two pictures."""


class Explanation(Model):
    score: float
    """The weighted sum of `macro` and `micro`, before any re-ranking."""
    macro: float
    micro: float
    weights: tuple[float, float]
    panels: list[Panel]
