"""The routes that ask the index a question."""

import threading
from concurrent.futures import wait
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response

from lookalike import DuplicateGroup
from lookalike.common.spreadsheet import as_csv
from lookalike.common.threads import worker_count
from lookalike.drawing.explanation import CAPTIONS
from lookalike.drawing.jpeg import as_data_url
from lookalike.drawing.tables import group_rows
from lookalike.web.library import Library
from lookalike.web.parameters import Count, Examples, FolderId, IdInQuery, Part, Served, Weighting
from lookalike.web.schema import Duplicates, Explanation, Group, Location, Match, Member, Panel

router = APIRouter()

_PATIENCE_SECONDS = 0.5
_cores = threading.Semaphore(worker_count())  # More questions at once would take more memory, and no less time.


@router.get("/search")
def search(
    library: Served,
    like: Examples,
    region: Part,
    weights: Weighting,
    unlike: Examples = [],  # noqa: B006 (FastAPI copies it)
    folder: FolderId = None,
    top: Count = 10,
) -> list[Match]:
    """The pictures most like all of `like` and least like `unlike`, best first."""
    with _cores:
        found = library.index.search(
            [library.example(like[0], region), *map(library.example, like[1:])],
            unlike=[*map(library.example, unlike)],
            top=top,
            within=library.within(folder),
            weights=weights,
        )
    entries = library.entries_at(match.path for match in found)
    return [Match.of(entry, score=match.score) for match, entry in zip(found, entries, strict=True) if entry]


@router.get("/locate")
def locate(library: Served, like: IdInQuery, region: Part, folder: FolderId = None, top: Count = 10) -> list[Location]:
    """The pictures in which `like`, or a part of it, is verified to appear: copies first, then objects."""
    with _cores:
        found = library.index.locate(library.item(like).path, top=top, region=region, within=library.within(folder))
    entries = library.entries_at(location.path for location in found)
    return [
        Location.of(entry, score=location.score, box=location.box, kind=location.kind)
        for location, entry in zip(found, entries, strict=True)
        if entry
    ]


@router.get("/explain")
def explain(library: Served, first: IdInQuery, second: IdInQuery, region: Part, weights: Weighting) -> Explanation:
    """Why two pictures match."""
    with _cores:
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
    folder: FolderId = None,
    offset: Annotated[int, Query(ge=0, description="Past 0, the list stays the one that the first page had.")] = 0,
    limit: Count = 100,
) -> Duplicates:
    """Groups of files that show the same picture."""
    job = library.duplicates.job(library.within(folder), renew=offset == 0)
    if not wait([job.groups], _PATIENCE_SECONDS).done:
        response.status_code = 202
        return Duplicates(progress=job.progress)
    job.was_shown = True
    groups = job.groups.result()
    return Duplicates(total=len(groups), groups=[_group(library, group) for group in groups[offset : offset + limit]])


@router.get("/duplicates.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def duplicates_csv(library: Served, folder: FolderId = None) -> Response:
    """Every group, with a line for each file. This waits until they are found."""
    job = library.duplicates.job(library.within(folder), renew=True)
    wait([job.groups])
    job.was_shown = True
    headers = {"Content-Disposition": 'attachment; filename="duplicates.csv"'}
    # This name for the encoding has HTTP clients drop the byte order mark, as browsers do.
    return Response(as_csv(group_rows(job.groups.result())), headers=headers, media_type="text/csv; charset=utf-8-sig")


def _group(library: Library, group: DuplicateGroup) -> Group:
    pictures = [
        Member.of(entry, score=score, relation=file.relation, spare=file.spare, reason=file.reason, link=file.link)
        for entry, score, file in zip(library.entries_at(group.paths), group.scores, group.files, strict=True)
        if entry
    ]
    return Group(kind=group.kind, pictures=pictures)
