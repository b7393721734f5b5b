"""The routes that find duplicates, and clear them away."""

from concurrent.futures import wait
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from lookalike import DuplicateGroup, to_csv
from lookalike.frontend.tables import group_rows
from lookalike.web.duplicates import DuplicateQuery, Job
from lookalike.web.guard import CHANGES
from lookalike.web.library import Library
from lookalike.web.parameters import MOST_RESULTS, Count, EntryId, Filtering, FolderId, Served
from lookalike.web.schema import Duplicates, Elsewhere, Group, Member, Tidying

router = APIRouter()

_PATIENCE_SECONDS = 0.5
_Similar = Annotated[bool, Query(description="Bursts, retakes and variants, in place of copies.")]
_Ids = Annotated[list[EntryId], Query(max_length=MOST_RESULTS, description="A picture's id. Repeatable.")]


@router.get("/duplicates", responses={202: {"model": Duplicates, "description": "Not done yet; ask again."}})
def duplicates(
    library: Served,
    response: Response,
    where: Filtering,
    folder: FolderId = None,
    offset: Annotated[int, Query(ge=0, description="Past 0, the list stays the one that the first page had.")] = 0,
    limit: Count = 100,
    similar: _Similar = False,
) -> Duplicates:
    """Groups of files that show the same picture."""
    job = library.duplicates.job(DuplicateQuery(library.within(folder), where, similar), renew=offset == 0)
    if (groups := _soon(job, response)) is None:
        return Duplicates(progress=job.progress)
    return Duplicates(
        total=len(groups),
        groups=[_group(library, group) for group in groups[offset : offset + limit]],
        spare_bytes=sum(file.bytes or 0 for group in groups for file in group.files if file.spare),
        version=job.id,
        is_current=library.duplicates.is_current(job),
    )


@router.get("/duplicates/elsewhere", responses={202: {"model": Elsewhere, "description": "Not done yet; ask again."}})
def elsewhere(library: Served, response: Response, where: Filtering, folder: FolderId = None) -> Elsewhere:
    """How many files of a folder have a copy outside it."""
    within, job = library.within(folder), library.duplicates.job(DuplicateQuery(library.folder, where), renew=True)
    if (groups := _soon(job, response)) is None:
        return Elsewhere(progress=job.progress)
    sides = (
        [bool(within and file.path and file.path.is_relative_to(within)) for file in each.files] for each in groups
    )
    return Elsewhere(files=sum(sum(inside) for inside in sides if not all(inside)))


@router.get("/duplicates.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def duplicates_csv(library: Served, where: Filtering, folder: FolderId = None, similar: _Similar = False) -> Response:
    """Every group, with a line for each file. This waits until they are found."""
    groups = _current(library, DuplicateQuery(library.within(folder), where, similar))
    headers = {"Content-Disposition": 'attachment; filename="duplicates.csv"'}
    # This name for the encoding has HTTP clients drop the byte order mark, as browsers do.
    return Response(b"".join(to_csv(group_rows(groups))), headers=headers, media_type="text/csv; charset=utf-8-sig")


@router.get("/tidy")
def plan_to_tidy(library: Served, where: Filtering, folder: FolderId = None, keep: _Ids = []) -> Tidying:  # noqa: B006
    """What tidying would move. The files in `keep` stay, and lead if they are as good. This changes nothing."""
    groups = _current(library, DuplicateQuery(within := library.within(folder), where))
    among = [file.path for group in groups for file in group.files if file.path]
    among += [each.path for each in library.index.entries(within=within, where=where) if each.path and each.mark]
    plan, report = library.tidier.plan(within, among, [_path(library, each) for each in keep])
    return Tidying.of(report, library.tidier.move_to, plan)


@router.post("/tidy", dependencies=CHANGES)
def tidy(library: Served, plan: Annotated[str, Query(pattern="^[0-9a-f]{16}$")]) -> Tidying:
    """Carry out a plan. The files go to the folder that the server was started with."""
    return Tidying.of(library.tidier.apply(plan), library.tidier.move_to)


@router.post("/undo", dependencies=CHANGES)
def undo(library: Served) -> Tidying:
    """Put back what this server last moved."""
    return Tidying.of(library.tidier.undo(), library.tidier.move_to)


@router.put("/apart", dependencies=CHANGES, status_code=204)
def keep_apart(library: Served, picture: Annotated[EntryId, Query()], other: _Ids) -> None:
    """Never group a picture with any of the others again."""
    _set_apart(library, picture, other, undo=False)


@router.delete("/apart", dependencies=CHANGES, status_code=204)
def allow_together(library: Served, picture: Annotated[EntryId, Query()], other: _Ids) -> None:
    """Take that back."""
    _set_apart(library, picture, other, undo=True)


def _set_apart(library: Library, picture: int, others: list[int], *, undo: bool) -> None:
    """Its own byte-for-byte copies go with it, unless there is nothing else."""
    own = library.entry(picture).hash
    for other in [each for each in others if library.entry(each).hash != own] or others:
        library.index.keep_apart(_path(library, picture), _path(library, other), undo=undo)
    library.duplicates.own_decisions += 1


def _soon(job: Job, response: Response) -> list[DuplicateGroup] | None:
    if not wait([job.groups], _PATIENCE_SECONDS).done:
        response.status_code = 202
        return None
    job.was_shown = True
    return job.groups.result()


def _current(library: Library, query: DuplicateQuery) -> list[DuplicateGroup]:
    """The first job may have been waiting unseen since before a change."""
    for _ in range(2):
        wait([(job := library.duplicates.job(query, renew=True)).groups])
        job.was_shown = True
    return job.groups.result()


def _path(library: Library, entry_id: int) -> Path:
    if not (path := library.entry(entry_id).path):
        raise HTTPException(409, "this is for files, and not for items")
    return path


def _group(library: Library, group: DuplicateGroup) -> Group:
    pictures = [
        Member.of(
            entry,
            score=score,
            relation=file.relation,
            spare=file.spare,
            reason=file.reason,
            link=file.link,
            mark=file.mark,
        )
        for entry, score, file in zip(library.entries_of(group.files), group.scores, group.files, strict=True)
        if entry
    ]
    return Group(kind=group.kind, pictures=pictures)
