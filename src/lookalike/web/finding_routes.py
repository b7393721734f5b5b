"""The routes that ask the index a question."""

from concurrent.futures import wait
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from fastapi import APIRouter, Query, Response

from lookalike import DuplicateGroup, Entry, Filter
from lookalike import Match as Found
from lookalike.common.spreadsheet import as_csv
from lookalike.drawing.explanation import CAPTIONS
from lookalike.drawing.jpeg import as_data_url
from lookalike.drawing.tables import group_rows
from lookalike.web.library import Library, Region
from lookalike.web.parameters import (
    BODY_IS_A_PICTURE,
    Body,
    Count,
    Examples,
    Filtering,
    FolderId,
    IdInQuery,
    Part,
    Served,
    Weighting,
    cores,
)
from lookalike.web.schema import Duplicates, Explanation, Group, Location, Match, Member, Panel

router = APIRouter()

_PATIENCE_SECONDS = 0.5


@router.get("/search")
def search(
    library: Served,
    like: Examples,
    region: Part,
    weights: Weighting,
    where: Filtering,
    unlike: Examples = [],  # noqa: B006 (FastAPI copies it)
    folder: FolderId = None,
    top: Count = 10,
) -> list[Match]:
    """The pictures most like all of `like` and least like `unlike`, best first."""
    with cores:
        found = library.index.search(
            [library.example(like[0], region), *map(library.example, like[1:])],
            unlike=[*map(library.example, unlike)],
            top=top,
            within=library.within(folder),
            where=where,
            weights=weights,
        )
    return _matches(library, found)


@router.post("/search", openapi_extra=BODY_IS_A_PICTURE)
def search_with_body(
    library: Served,
    picture: Body,
    region: Part,
    weights: Weighting,
    where: Filtering,
    folder: FolderId = None,
    top: Count = 10,
) -> list[Match]:
    """The pictures most like the body, best first. It is not kept."""
    within = library.within(folder)
    with cores:
        found = library.index.search(picture, top=top, region=region, within=within, where=where, weights=weights)
    return _matches(library, found)


@router.get("/locate")
def locate(
    library: Served, like: IdInQuery, region: Part, where: Filtering, folder: FolderId = None, top: Count = 10
) -> list[Location]:
    """The pictures in which `like`, or a part of it, is verified to appear: copies first, then objects."""
    item = library.item(like)
    return _locations(library, item.path or cast(Entry, item), region, where, folder, top)


@router.post("/locate", openapi_extra=BODY_IS_A_PICTURE)
def locate_with_body(
    library: Served, picture: Body, region: Part, where: Filtering, folder: FolderId = None, top: Count = 10
) -> list[Location]:
    """The pictures in which the body is verified to appear. It is not kept."""
    return _locations(library, picture, region, where, folder, top)


@router.get("/explain")
def explain(library: Served, first: IdInQuery, second: IdInQuery, region: Part, weights: Weighting) -> Explanation:
    """Why two pictures match."""
    with cores:
        found = library.index.explain(library.pixels(first, region), library.pixels(second), weights=weights)
    panels = []
    for kind, (title, note) in {"picture": ("The pictures", ""), **CAPTIONS}.items():
        one, other = (as_data_url(np.asarray(image), max(image.size)) for image in found.panels[kind])
        panels.append(Panel.model_validate({"kind": kind, "title": title, "note": note, "images": (one, other)}))
    return Explanation(score=found.score, macro=found.macro, micro=found.micro, weights=found.weights, panels=panels)


@router.get("/duplicates", responses={202: {"model": Duplicates, "description": "Not done yet; ask again."}})
def duplicates(
    library: Served,
    response: Response,
    where: Filtering,
    folder: FolderId = None,
    offset: Annotated[int, Query(ge=0, description="Past 0, the list stays the one that the first page had.")] = 0,
    limit: Count = 100,
) -> Duplicates:
    """Groups of files that show the same picture."""
    job = library.duplicates.job(library.within(folder), where, renew=offset == 0)
    if not wait([job.groups], _PATIENCE_SECONDS).done:
        response.status_code = 202
        return Duplicates(progress=job.progress)
    job.was_shown = True
    groups = job.groups.result()
    return Duplicates(total=len(groups), groups=[_group(library, group) for group in groups[offset : offset + limit]])


@router.get("/duplicates.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def duplicates_csv(library: Served, where: Filtering, folder: FolderId = None) -> Response:
    """Every group, with a line for each file. This waits until they are found."""
    job = library.duplicates.job(library.within(folder), where, renew=True)
    wait([job.groups])
    job.was_shown = True
    headers = {"Content-Disposition": 'attachment; filename="duplicates.csv"'}
    # This name for the encoding has HTTP clients drop the byte order mark, as browsers do.
    return Response(as_csv(group_rows(job.groups.result())), headers=headers, media_type="text/csv; charset=utf-8-sig")


def _matches(library: Library, found: list[Found]) -> list[Match]:
    pairs = zip(found, library.entries_of(found), strict=True)
    return [Match.of(entry, score=match.score) for match, entry in pairs if entry]


def _locations(
    library: Library,
    query: Path | Entry | bytes,
    region: Region | None,
    where: Filter | None,
    folder: str | None,
    top: int,
) -> list[Location]:
    with cores:
        found = library.index.locate(query, top=top, region=region, within=library.within(folder), where=where)
    pairs = zip(found, library.entries_of(found), strict=True)
    return [Location.of(entry, score=each.score, box=each.box, kind=each.kind) for each, entry in pairs if entry]


def _group(library: Library, group: DuplicateGroup) -> Group:
    pictures = [
        Member.of(entry, score=score, relation=file.relation, spare=file.spare, reason=file.reason, link=file.link)
        for entry, score, file in zip(library.entries_of(group.files), group.scores, group.files, strict=True)
        if entry
    ]
    return Group(kind=group.kind, pictures=pictures)
