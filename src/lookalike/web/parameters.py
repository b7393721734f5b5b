"""What requests may say. Each value is an id or a bounded number: none is a path or an address."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from pydantic import StringConstraints

from lookalike.web.library import Library, Region

Weights = tuple[float, float]

MOST_RESULTS = 1000
MOST_EXAMPLES = 32

PictureId = Annotated[str, StringConstraints(pattern="^([0-9]{1,18}|u[0-9a-f]{24})$")]


# These are `async` only to save each request a trip to the thread pool.
async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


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


Served = Annotated[Library, Depends(_library)]
Part = Annotated[Region | None, Depends(_region)]
Weighting = Annotated[Weights | None, Depends(_weights)]
IdInPath = Annotated[PictureId, Path()]
IdInQuery = Annotated[PictureId, Query(description="The id of an indexed picture or of an upload.")]
Examples = Annotated[list[PictureId], Query(max_length=MOST_EXAMPLES, description="A picture's id. Repeatable.")]
FolderId = Annotated[
    str | None, Query(pattern="^[0-9a-f]{16}$", description="Only what lies in the folder of this id.")
]
Count = Annotated[int, Query(ge=1, le=MOST_RESULTS)]
