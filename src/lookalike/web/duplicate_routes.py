"""The routes that go through the library: for duplicates, similar shots, flaws, and folders that others hold."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from lookalike import DuplicateGroup, FolderOverlap, printable, to_csv
from lookalike.frontend.tables import group_rows
from lookalike.web.finder import Finder, Part
from lookalike.web.findings import branch_of
from lookalike.web.folders import folder_id
from lookalike.web.library import Library
from lookalike.web.parameters import Count, EntryId, FolderId, Offset, Served, Viewed, cores
from lookalike.web.schema import Picture
from lookalike.web.tidy_schema import (
    Alignment,
    Duplicates,
    Elsewhere,
    Flawed,
    Flaws,
    Group,
    Lacking,
    Member,
    Overlap,
    Overlaps,
    Unheld,
)

router = APIRouter()

_MOST_HOLDERS = 3
_LOCATED = 100
_Similar = Annotated[bool, Query(description="Bursts, retakes and variants, in place of copies.")]
_NOT_YET: dict[int | str, dict[str, object]] = {202: {"description": "Not done yet; ask again."}}


@router.get("/duplicates", responses=_NOT_YET)
def duplicates(
    library: Served, response: Response, part: Viewed, offset: Offset = 0, limit: Count = 100, similar: _Similar = False
) -> Duplicates:
    """Groups of files that show the same picture."""
    job = (finder := _finder(library, similar)).job(part, renew=offset == 0)
    if (groups := job.soon(response)) is None:
        return Duplicates(progress=job.progress)
    spare = [file for group in groups for file in group.files if file.spare]
    return Duplicates(
        total=len(groups),
        groups=[_group(library, group) for group in groups[offset : offset + limit]],
        spare_files=len(spare),
        spare_bytes=sum(file.bytes or 0 for file in spare),
        rejected=len(set(library.rejected(part)).difference(file.path for file in spare)),
        version=job.id,
        is_current=finder.is_current(job),
    )


@router.get("/duplicates/elsewhere", responses=_NOT_YET)
def elsewhere(library: Served, response: Response, part: Viewed) -> Elsewhere:
    """How many files of a folder have a copy outside it."""
    within, job = part.within, library.findings.copies.job(Part(library.folder, part.where))
    if (groups := job.soon(response)) is None:
        return Elsewhere(progress=job.progress)
    sides = ([bool(within and path and path.is_relative_to(within)) for path in each.paths] for each in groups)
    return Elsewhere(files=sum(sum(inside) for inside in sides if not all(inside)))


@router.get("/duplicates.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def duplicates_csv(library: Served, part: Viewed, similar: _Similar = False) -> Response:
    """Every group, with a line for each file. This waits until they are found."""
    groups = _finder(library, similar).current(part)
    headers = {"Content-Disposition": 'attachment; filename="duplicates.csv"'}
    # This name for the encoding has HTTP clients drop the byte order mark, as browsers do.
    return Response(b"".join(to_csv(group_rows(groups))), headers=headers, media_type="text/csv; charset=utf-8-sig")


@router.get("/alignment")
def alignment(library: Served, first: Annotated[EntryId, Query()], second: Annotated[EntryId, Query()]) -> Alignment:
    """Where one of two pictures lies in the other, if it is a crop of it."""
    pair = library.entry(first), library.entry(second)
    for whole, part in (pair, pair[::-1]):
        with cores:
            found = library.index.locate(part, top=_LOCATED, within=whole.path.parent if whole.path else None)
        box = next((each.box for each in found if each.key == whole.key and each.kind == "copy"), None)
        if box and box[2] * box[3] < 0.95 * (whole.width or 0) * (whole.height or 0):
            return Alignment(crop=str(part.id), box=box)
    return Alignment()


@router.get("/flaws", responses=_NOT_YET)
def flaws(library: Served, response: Response, part: Viewed, offset: Offset = 0, limit: Count = 100) -> Flaws:
    """Blank, blurry, bright, damaged and dark pictures: by kind, and then the worst first."""
    job = library.findings.flaws.job(part, renew=offset == 0)
    if (found := job.soon(response)) is None:
        return Flaws(progress=job.progress)
    page = found[offset : offset + limit]
    listed = [
        Flawed(
            kind=each.kind,
            score=each.score,
            path=printable(each.key),
            reason=printable(each.reason),
            picture=Picture.of(entry) if entry else None,
        )
        for each, entry in zip(page, library.entries_of(page), strict=True)
    ]
    kinds = Counter[str](each.kind for each in found)
    return Flaws(
        total=len(found), kinds=kinds, flaws=listed, version=job.id, is_current=library.findings.flaws.is_current(job)
    )


@router.get("/overlap", responses=_NOT_YET)
def overlap(
    library: Served, response: Response, folder: FolderId = None, offset: Offset = 0, limit: Count = 100
) -> Overlaps:
    """The folders of which others hold some files: the spare ones first, and then those with the most held."""
    job = library.findings.overlap.job(Part(library.folder), renew=offset == 0)
    if (found := job.soon(response)) is None:
        return Overlaps(progress=job.progress)
    within = library.within(folder)
    held = [each for each in found if each.held_in and (not within or each.path.is_relative_to(within))]
    held.sort(key=lambda each: (not each.spare, len(each.lacking) / each.files, -each.bytes))
    page, is_current = list(map(_overlap, held[offset : offset + limit])), library.findings.overlap.is_current(job)
    return Overlaps(total=len(held), folders=page, version=job.id, is_current=is_current)


@router.get("/overlap/lacking", responses=_NOT_YET)
def lacking(
    library: Served, response: Response, of: FolderId = None, offset: Offset = 0, limit: Count = 100
) -> Lacking:
    """The files, of every kind, that nothing outside the folder `of` holds."""
    job = library.findings.overlap.job(Part(library.folder), renew=offset == 0)
    if (found := job.soon(response)) is None:
        return Lacking(progress=job.progress)
    own = overlap_of(found, of)
    page = [_unheld(library, path, own.reasons[path]) for path in own.lacking[offset : offset + limit]]
    is_current = library.findings.overlap.is_current(job)
    return Lacking(path=printable(own.path), total=len(own.lacking), files=page, version=job.id, is_current=is_current)


def overlap_of(found: list[FolderOverlap], wanted: str | None) -> FolderOverlap:
    for each in found:
        if folder_id(each.path) == wanted:
            return each
    raise HTTPException(404, "that folder is gone, or lies in one that is spare")


def _finder(library: Library, similar: bool) -> Finder[DuplicateGroup]:
    return library.findings.similar if similar else library.findings.copies


def _group(library: Library, group: DuplicateGroup) -> Group:
    pictures = []
    for entry, score, file in zip(library.entries_of(group.files), group.scores, group.files, strict=True):
        if entry:
            branch = branch_of(file.path, group) if file.path else None
            advice: dict[str, Any] = {
                "relation": file.relation,
                "spare": file.spare,
                "reason": printable(file.reason),
                "link": file.link,
            }
            pictures.append(Member.of(entry, score=score, branch=branch and printable(branch[0].name), **advice))
    return Group(kind=group.kind, pictures=pictures)


def _overlap(found: FolderOverlap) -> Overlap:
    return Overlap(
        id=folder_id(found.path),
        path=printable(found.path),
        files=found.files,
        bytes=found.bytes,
        lacking=len(found.lacking),
        held_in=list(map(printable, found.held_in[:_MOST_HOLDERS])),
        spare=found.spare,
        reason=printable(found.reason),
    )


def _unheld(library: Library, path: Path, reason: str) -> Unheld:
    entry = library.index.entry(path)
    return Unheld(path=printable(path), reason=printable(reason), picture=Picture.of(entry) if entry else None)
