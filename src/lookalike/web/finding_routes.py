"""The routes that ask the index a question."""

import base64
import threading
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from fastapi import APIRouter, Query
from numpy.typing import NDArray
from PIL.Image import Image

from lookalike import Entry, Filter, Picture, Progress
from lookalike import Match as Found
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
    When,
    cores,
)
from lookalike.web.schema import Explanation, Location, Match, Panel, WordMatches
from lookalike.web.thumbnails import Moment

router = APIRouter()

_MOST_BUDGET = 400
_model = threading.Lock()
"""It takes every core, and two questions at once would describe the same pictures."""


@router.get("/search")
def search(
    library: Served,
    like: Examples,
    region: Part,
    weights: Weighting,
    where: Filtering,
    moment: When,
    unlike: Examples = [],  # noqa: B006 (FastAPI copies it)
    folder: FolderId = None,
    top: Count = 10,
) -> list[Match]:
    """The pictures most like all of `like` and least like `unlike`, best first."""
    with cores:
        found = library.index.search(
            [library.example(like[0], region, moment), *map(library.example, like[1:])],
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


@router.get("/words")
def words(
    library: Served,
    text: Annotated[str, Query(min_length=1, max_length=500)],
    where: Filtering,
    folder: FolderId = None,
    top: Count = 10,
    budget: Annotated[int, Query(ge=0, le=_MOST_BUDGET, description="How many more pictures the model looks at.")] = 0,
) -> WordMatches:
    """The pictures that a text describes, of those that the model has seen. Ask again to have it see more."""

    def note(progress: Progress) -> None:
        library.download = progress if progress.stage == "downloading" else None

    with _model:
        try:
            within = library.within(folder)
            found = library.index.search_text(text, top=top, within=within, where=where, budget=budget, progress=note)
        finally:
            library.download = None
    return WordMatches(pictures=_matches(library, found), seen=found.seen, total=found.pictures, kept=found.kept)


@router.get("/locate")
def locate(
    library: Served,
    like: IdInQuery,
    region: Part,
    where: Filtering,
    moment: When,
    folder: FolderId = None,
    top: Count = 10,
) -> list[Location]:
    """The pictures in which `like`, or a part of it, is verified to appear: copies first, then objects."""
    item = library.item(like)
    if any(moment):
        return _locations(library, library.pixels(like, region, moment), None, where, folder, top)
    return _locations(library, item.path or cast(Entry, item), region, where, folder, top)


@router.post("/locate", openapi_extra=BODY_IS_A_PICTURE)
def locate_with_body(
    library: Served, picture: Body, region: Part, where: Filtering, folder: FolderId = None, top: Count = 10
) -> list[Location]:
    """The pictures in which the body is verified to appear. It is not kept."""
    return _locations(library, picture, region, where, folder, top)


@router.get("/explain")
def explain(
    library: Served,
    first: IdInQuery,
    second: IdInQuery,
    region: Part,
    weights: Weighting,
    moment: When,
    second_page: Annotated[int | None, Query(ge=0, le=10**6)] = None,
    second_time: Annotated[float | None, Query(ge=0, le=10**8)] = None,
) -> Explanation:
    """Why two pictures match."""
    with cores:
        pair = library.pixels(first, region, moment), library.pixels(second, None, Moment(second_page, second_time))
        found = library.index.explain(*pair, weights=weights)
    panels = []
    for kind, (title, note) in found.captions.items():
        one, other = map(_data_url, found.panels[kind])
        panels.append(Panel.model_validate({"kind": kind, "title": title, "note": note, "images": (one, other)}))
    return Explanation(score=found.score, macro=found.macro, micro=found.micro, weights=found.weights, panels=panels)


def _data_url(image: Image) -> str:
    jpeg = Picture(np.asarray(image), *image.size).as_jpeg(max(image.size))
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _matches(library: Library, found: list[Found]) -> list[Match]:
    pairs = zip(found, library.entries_of(found), strict=True)
    return [Match.of(entry, match, score=match.score) for match, entry in pairs if entry]


def _locations(
    library: Library,
    query: Path | Entry | bytes | NDArray[np.uint8],
    region: Region | None,
    where: Filter | None,
    folder: str | None,
    top: int,
) -> list[Location]:
    with cores:
        found = library.index.locate(query, top=top, region=region, within=library.within(folder), where=where)
    pairs = zip(found, library.entries_of(found), strict=True)
    return [Location.of(entry, each, score=each.score, box=each.box, kind=each.kind) for each, entry in pairs if entry]
