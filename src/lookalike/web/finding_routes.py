"""The routes that ask the index a question."""

import threading
from concurrent.futures import wait
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Response

from lookalike.common.threads import worker_count
from lookalike.drawing.explanation import CAPTIONS
from lookalike.drawing.jpeg import as_data_url
from lookalike.results import DuplicateGroup
from lookalike.search import by_example as searching
from lookalike.search.explain import compare
from lookalike.web.duplicates import as_csv
from lookalike.web.library import Library
from lookalike.web.parameters import Count, Examples, FolderId, IdInQuery, Part, Served, Weighting
from lookalike.web.schema import Duplicates, Explanation, Group, Location, Match, Panel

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
        hits = searching.search(
            library.store,
            library.method,
            [library.example(like[0], region), *map(library.example, like[1:])],
            unlike=[*map(library.example, unlike)],
            top=top,
            within=library.within(folder),
            weights=weights,
        )
    cards = library.cards([hit.entry.id for hit in hits])
    return [Match.of(card, score=hit.score) for hit, card in zip(hits, cards, strict=True) if card]


@router.get("/locate")
def locate(library: Served, like: IdInQuery, region: Part, folder: FolderId = None, top: Count = 10) -> list[Location]:
    """The pictures in which `like`, or a part of it, is verified to appear: copies first, then objects."""
    with _cores:
        found = library.index.locate(library.item(like).file, top=top, region=region, within=library.within(folder))
    cards = library.cards_at(location.path for location in found)
    return [
        Location.of(card, score=location.score, box=location.box, kind=location.kind)
        for location, card in zip(found, cards, strict=True)
        if card
    ]


@router.get("/explain")
def explain(library: Served, first: IdInQuery, second: IdInQuery, region: Part, weights: Weighting) -> Explanation:
    """Why two pictures match."""
    with _cores:
        found = compare(library.method, library.pixels(first, region), library.pixels(second), weights)
    panels = []
    for kind, (title, note) in {"picture": ("The pictures", ""), **CAPTIONS}.items():
        images = [getattr(side, kind) for side in found.panels]
        one, other = (as_data_url(np.asarray(image), max(image.size)) for image in images)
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
    return Response(as_csv(job.groups.result()), headers=headers, media_type="text/csv")


def _group(library: Library, group: DuplicateGroup) -> Group:
    members = zip(library.cards_at(group.paths), group.scores, strict=True)
    return Group(kind=group.kind, pictures=[Match.of(card, score=score) for card, score in members if card])
