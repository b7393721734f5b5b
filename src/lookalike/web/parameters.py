"""What requests may say. No value is a path or an address."""

import pathlib
import threading
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import Field, StringConstraints

from lookalike import Filter, worker_count
from lookalike.frontend.typed import parse_filter
from lookalike.web import finder
from lookalike.web.library import Library, Region
from lookalike.web.thumbnails import Moment

Weights = tuple[float, float]

MOST_RESULTS = 1000
MOST_EXAMPLES = 32
BINARY = {"schema": {"type": "string", "format": "binary"}}
BODY_IS_A_PICTURE = {"requestBody": {"required": True, "content": {"application/octet-stream": BINARY}}}

cores = threading.Semaphore(worker_count())
"""More questions at once would take more memory, and no less time."""

_ID = "[0-9]{1,18}|u[0-9a-f]{24}"
PictureId = Annotated[str, StringConstraints(pattern=f"^({_ID})$")]


# These are `async` only to save each request a trip to the thread pool.
async def _library(
    request: Request,
    library: Annotated[str | None, Query(description="The `library` of the status that the ids came with.")] = None,
) -> Library:
    served: Library = request.app.state.library
    if library not in (None, served.id):
        raise HTTPException(410, "this address belongs to another library than the one that is served here now")
    return served


async def _moment(
    page: Annotated[int | None, Query(ge=0, le=10**6, description="A page of the picture, from 0.")] = None,
    time: Annotated[float | None, Query(ge=0, le=10**8, description="A second of the video.")] = None,
) -> Moment:
    return Moment(page, time)


async def _region(
    region: Annotated[
        str | None,
        Query(pattern="^[0-9]{1,9}(,[0-9]{1,9}){3}$", description="x,y,width,height: a part of the first picture."),
    ] = None,
) -> Region | None:
    if region is None:
        return None
    x, y, width, height = map(int, region.split(","))
    return x, y, width, height


async def _weights(
    macro: Annotated[
        float | None, Query(ge=0, le=1, description="The weight of the macro part; the micro part has the rest.")
    ] = None,
) -> Weights | None:
    return None if macro is None else (macro, 1 - macro)


async def _filter(
    taken: Annotated[
        str | None, Query(description="A year, month or day, or a range of them: 2019..2021-06, 2019.. or ..2019.")
    ] = None,
    camera: Annotated[str | None, Query(description="A part of the camera's name.")] = None,
    min_side: Annotated[int | None, Query(ge=0, description="The fewest pixels of the shorter side.")] = None,
    where: Annotated[
        list[str] | None, Query(max_length=MOST_RESULTS, description="NAME=VALUE: an item's attribute. Repeatable.")
    ] = None,
) -> Filter | None:
    return parse_filter(taken, camera, min_side, where)


async def _body(request: Request, library: Annotated[Library, Depends(_library)]) -> AsyncIterator[pathlib.Path]:
    async with library.bodies.received(request) as path:
        yield path


Body = Annotated[pathlib.Path, Depends(_body)]
Filtering = Annotated[Filter | None, Depends(_filter)]
Served = Annotated[Library, Depends(_library)]
Part = Annotated[Region | None, Depends(_region)]
When = Annotated[Moment, Depends(_moment)]
EntryId = Annotated[int, Field(ge=0, lt=2**63)]
Weighting = Annotated[Weights | None, Depends(_weights)]
IdInPath = Annotated[PictureId, Path()]
IdInQuery = Annotated[PictureId, Query(description="The id of an indexed picture or of an upload.")]
Examples = Annotated[
    list[
        Annotated[
            str, StringConstraints(pattern=rf"^({_ID})(~page=[0-9]{{1,6}}|~time=[0-9]{{1,8}}(\.[0-9]{{1,20}})?)?$")
        ]
    ],
    Query(
        max_length=MOST_EXAMPLES, description="A picture's id, perhaps with `~page=N` or `~time=SECONDS`. Repeatable."
    ),
]
FolderId = Annotated[
    str | None, Query(pattern="^[0-9a-f]{16}$", description="Only what lies in the folder of this id.")
]
Offset = Annotated[int, Query(ge=0, description="Past 0, the list stays the one that the first page had.")]


def _viewed(library: Served, where: Filtering, folder: FolderId = None) -> finder.Part:
    return finder.Part(library.within(folder), where)


Viewed = Annotated[finder.Part, Depends(_viewed)]
Count = Annotated[int, Query(ge=1, le=MOST_RESULTS)]
