"""What the API sends about clearing out a library. These objects may gain fields."""

from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from lookalike import Progress, Tidy, TidyReport, printable
from lookalike.web.schema import Match, Model, Picture, Stayed


class Listed(Model):
    """A page of a list that takes a while to make."""

    progress: Progress | None = None
    """Set while the work goes on; ask again."""
    total: int = 0
    """The length of the whole list."""
    version: str | None = None
    """Pages that agree in this are parts of one list."""
    is_current: bool = True
    """False if something has changed since the list was made; offset 0 then makes it again."""


class Member(Match):
    relation: str
    """To the group's first picture: first, identical, same-pixels, reduced, edited, better or similar."""
    spare: bool
    """Nothing is lost without it."""
    reason: str
    link: bool
    branch: str | None = None
    """The name of the folder that sets it apart from the rest of its group."""


class Group(Model):
    kind: Literal["identical", "copy", "similar"]
    pictures: list[Member]
    """The best copy first. A score compares a picture with that one."""


class Duplicates(Listed):
    groups: list[Group] = Field(default=[])
    spare_files: int = 0
    spare_bytes: int = 0
    """In all groups."""
    rejected: int = 0
    """How many further files are marked for a tidy to move."""


class Elsewhere(Model):
    progress: Progress | None = None
    files: int = 0


class Moved(Model):
    source: str
    target: str | None
    reason: str
    kept: str | None
    """The file that holds it. If there is none, something leaves the library."""


class Tidying(Model):
    plan: str | None
    """What to send to carry it out; None once it has been."""
    move_to: str | None
    moves: list[Moved]
    left: list[Stayed]
    bytes: int
    failed: int = 0
    """How many of `left` should have moved, and could not."""
    tidy: int | None = None
    """What to send to undo it, once it has been carried out."""

    @classmethod
    def of(cls, report: TidyReport, move_to: Path | None, plan: str | None = None, tidy: int | None = None) -> Self:
        return cls(
            plan=plan,
            move_to=printable(move_to) if move_to else None,
            moves=[
                Moved(
                    source=printable(move.source),
                    target=printable(move.target) if move.target else None,
                    reason=printable(move.reason),
                    kept=printable(move.kept) if move.kept else None,
                )
                for move in report.moves
            ],
            left=[Stayed(path=printable(path), reason=printable(reason)) for path, reason in report.left],
            bytes=report.bytes,
            failed=len(report.failed),
            tidy=tidy,
        )


class Alignment(Model):
    crop: str | None = None
    """The id of the picture that is a crop of the other; None if neither is."""
    box: tuple[int, int, int, int] | None = None
    """x, y, width, height, in pixels of the other."""


class Unheld(Model):
    path: str
    reason: str
    picture: Picture | None
    """None for a file that is not in the index."""


class Flawed(Unheld):
    kind: str
    score: float


class Flaws(Listed):
    flaws: list[Flawed] = Field(default=[])
    kinds: dict[str, int] = Field(default={})
    """How many have each kind."""


class Overlap(Model):
    id: str
    path: str
    files: int
    """Of every kind, in it and below it."""
    bytes: int
    lacking: int
    """How many of them nothing outside it holds."""
    held_in: list[str]
    """The folders that hold most of the rest."""
    spare: bool
    reason: str


class Overlaps(Listed):
    folders: list[Overlap] = Field(default=[])


class Lacking(Listed):
    path: str | None = None
    files: list[Unheld] = Field(default=[])


class PastTidy(Model):
    id: int
    when: datetime | None
    files: int
    bytes: int
    target: str

    @classmethod
    def of(cls, tidy: Tidy) -> Self:
        return cls(id=tidy.id, when=tidy.when, files=tidy.files, bytes=tidy.bytes, target=printable(tidy.target))


class Decisions(Model):
    tidies: list[PastTidy]
    apart: list[tuple[Picture, Picture]]
    marked: list[Picture]
    total: int
    """How many files have a mark."""
    rejected: int


class Preferred(Model):
    folder: str
    marked: list[str]
    """The ids of the files that are now marked to keep."""


class Forgotten(Model):
    files: int
