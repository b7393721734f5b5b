"""The routes that note a visitor's decisions, plan a tidy, carry it out and undo it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query

from lookalike import printable
from lookalike.web.duplicate_routes import overlap_of
from lookalike.web.finder import Part
from lookalike.web.findings import branch_of
from lookalike.web.guard import CHANGES
from lookalike.web.library import Library
from lookalike.web.parameters import MOST_RESULTS, Count, EntryId, FolderId, Offset, Served, Viewed
from lookalike.web.schema import Picture
from lookalike.web.tidier import Wanted
from lookalike.web.tidy_schema import Decisions, Forgotten, PastTidy, Preferred, Tidying

router = APIRouter()

_Id = Annotated[EntryId, Query()]
_Ids = Annotated[list[EntryId], Query(max_length=MOST_RESULTS, description="A picture's id. Repeatable.")]
_Flaws = Annotated[
    list[Literal["blurry", "dark", "bright", "blank", "damaged"]],
    Query(description="Plan for the pictures with this flaw, and no others. Repeatable."),
]
_Rejected = Annotated[bool, Query(description="Plan for the rejected files, and no others.")]


@router.get("/tidy")
def plan_to_tidy(
    library: Served,
    part: Viewed,
    keep: _Ids = [],  # noqa: B006 (FastAPI copies it)
    flaw: _Flaws = [],  # noqa: B006
    rejected: _Rejected = False,
    empty: FolderId = None,
) -> Tidying:
    """What tidying would move: by default, the spare and the rejected files. This changes nothing.

    The files in `keep` stay, and lead if they are as good. `empty` plans for those of one folder that others hold.
    """
    kept = [_path(library, each) for each in keep]
    if empty:
        wanted = _held_outside(library, empty)
    elif flaw:
        flawed = {each.path for each in library.findings.flaws.current(part) if each.path and each.kind in flaw}
        wanted = Wanted(part.within, flawed, flaws=flaw)
    elif rejected:
        wanted = Wanted(part.within, set(library.rejected(part)))
    else:
        files = (file for group in library.findings.copies.current(part) for file in group.files)
        wanted = Wanted(part.within, {file.path for file in files if file.path and (file.spare or keep)})
        wanted = replace(wanted, files={*wanted.files, *library.rejected(part)})
    plan, report = library.tidier.plan(replace(wanted, keep=[*wanted.keep, *kept]))
    return Tidying.of(report, library.tidier.move_to, plan)


@router.post("/tidy", dependencies=CHANGES)
def tidy(library: Served, plan: Annotated[str, Query(pattern="^[0-9a-f]{16}$")]) -> Tidying:
    """Carry out a plan. The files go to the folder that the server was started with."""
    report = library.tidier.apply(plan)
    own = next((each.id for each in library.tidier.tidies() if report.moves), None)
    return Tidying.of(report, library.tidier.move_to, tidy=own)


@router.post("/undo", dependencies=CHANGES)
def undo(library: Served, tidy: Annotated[int | None, Query(description="By default, the last.")] = None) -> Tidying:
    """Put back what a tidy of this library moved."""
    return Tidying.of(library.tidier.undo(tidy), library.tidier.move_to)


@router.get("/decisions")
def decisions(library: Served, part: Viewed, offset: Offset = 0, limit: Count = 100) -> Decisions:
    """All that can be taken back: this library's tidies, the files that are kept apart, and a page of the marked."""
    marked = library.index.marked(within=part.within, where=part.where)
    pairs = library.index.kept_apart(within=part.within)[:MOST_RESULTS]
    return Decisions(
        tidies=list(map(PastTidy.of, library.tidier.tidies())),
        apart=[(Picture.of(first), Picture.of(second)) for first, second in pairs],
        marked=[Picture.of(each) for each in marked[offset : offset + limit]],
        total=len(marked),
        rejected=sum(each.mark == "reject" for each in marked),
    )


@router.put("/marks", dependencies=CHANGES, status_code=204)
def mark(library: Served, picture: _Ids, decision: Literal["keep", "reject"]) -> None:
    """Mark files to keep, or for a tidy to move."""
    library.index.mark(decision, *(_path(library, each) for each in picture))


@router.delete("/marks", dependencies=CHANGES, status_code=204)
def unmark(library: Served, picture: _Ids) -> None:
    """Take their marks away."""
    library.index.mark(None, *(_path(library, each) for each in picture))


@router.put("/prefer", dependencies=CHANGES)
def prefer(library: Served, part: Viewed, picture: _Id) -> Preferred:
    """Prefer the `branch` of a picture: mark its copy to keep in every undecided group where that is as good."""
    path, groups = _path(library, picture), library.findings.copies.current(part)
    if not (branch := next((branch_of(path, group) for group in groups if path in group.paths), None)):
        raise HTTPException(409, "that picture has no copy in another folder")
    folder, is_deep = branch

    def is_inside(each: Path) -> bool:
        return each.is_relative_to(folder) if is_deep else each.parent == folder

    undecided = (group for group in groups if not any(file.mark == "keep" for file in group.files))
    elsewhere = (group for group in undecided if not (group.paths[0] and is_inside(group.paths[0])))
    own = {
        file.path for group in elsewhere for file in group.files if file.path and is_inside(file.path) and not file.mark
    }
    regrouped = library.index.duplicates(within=part.within, where=part.where, prefer=list(own), incremental=True)
    leaders = [group.files[0] for group in regrouped if group.paths[0] in own]
    library.index.mark("keep", *(file.path for file in leaders if file.path))
    return Preferred(folder=printable(folder), marked=[str(each.id) for each in library.entries_of(leaders) if each])


@router.put("/apart", dependencies=CHANGES, status_code=204)
def keep_apart(library: Served, picture: _Id, other: _Ids) -> None:
    """Never group a picture with any of the others again. Its own byte-for-byte copies go with it."""
    if len(other) > 1 and library.entry(other[0]).hash == library.entry(picture).hash:
        cause = "it has the same bytes as the first file, so nothing could keep it alone out of this group"
        raise HTTPException(409, f"{cause}; to leave it where it is, mark it to keep")
    _set_apart(library, picture, other, undo=False)


@router.delete("/apart", dependencies=CHANGES, status_code=204)
def allow_together(library: Served, picture: _Id, other: _Ids) -> None:
    """Take that back."""
    _set_apart(library, picture, other, undo=True)


@router.delete("/offline", dependencies=CHANGES)
def forget_offline(library: Served, picture: _Ids) -> Forgotten:
    """Drop the missing files in these pictures' folders from the index. They are indexed again if they come back."""
    return Forgotten(files=library.index.forget(*{_path(library, each).parent for each in picture}, offline=True))


def _held_outside(library: Library, wanted: str) -> Wanted:
    """The copies outside the folder are preferred, so that those inside it go."""
    whole = Part(library.folder)
    folder = overlap_of(library.findings.overlap.current(whole), wanted).path
    inside, outside = set[Path](), list[Path]()
    for group in library.findings.copies.current(whole):
        own = {path for path in group.paths if path and path.is_relative_to(folder)}
        others = [file.path for file in group.files if file.path and file.path not in own and file.mark != "reject"]
        if own and others:
            inside |= own
            outside += others
    return Wanted(library.folder, inside, outside)


def _set_apart(library: Library, picture: int, others: list[int], *, undo: bool) -> None:
    own = library.entry(picture).hash
    for other in [each for each in others if library.entry(each).hash != own] or others:
        library.index.keep_apart(_path(library, picture), _path(library, other), undo=undo)


def _path(library: Library, entry_id: int) -> Path:
    if not (path := library.entry(entry_id).path):
        raise HTTPException(409, "this is for files, and not for items")
    return path
