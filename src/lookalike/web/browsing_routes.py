"""The routes that show what the library holds, and take uploads."""

import os
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from lookalike.common.text import printable
from lookalike.web import uploads
from lookalike.web.parameters import BINARY, BODY_IS_A_PICTURE, Count, Filtering, FolderId, IdInPath, Served
from lookalike.web.schema import Folder, Page, Picture, Status
from lookalike.web.thumbnails import SIDES

router = APIRouter()


@router.get("/status")
def status(library: Served) -> Status:
    """What is served, how far the indexing is, and what the method can do."""
    updater, method = library.updater, library.method
    indexing, tree = updater.progress, library.tree()  # In this order, the count is final once indexing is None.
    return Status(
        folder=printable(library.folder) if library.folder else None,
        pictures=tree.files,
        revision=tree.revision,
        indexing=indexing,
        skipped=updater.skipped,
        problem=updater.problem and printable(updater.problem),
        method=method.name,
        macro=method.default_weights[0] if method.default_weights and len(method.parts) == 2 else None,
        can_explain=method.can_explain,
        lacks_keypoints=tree.lacks_keypoints,
        max_upload_bytes=uploads.MOST_BYTES,
    )


@router.get("/folders")
def folders(library: Served) -> list[Folder]:
    """The folders that hold pictures, each just before those inside it."""
    found = []
    for folder_id, (path, depth, files) in library.tree().branches.items():
        name = printable(path.name or os.sep)
        found.append(Folder(id=folder_id, name=name, path=printable(path), depth=depth, pictures=files))
    return found


@router.get("/pictures")
def pictures(
    library: Served,
    where: Filtering,
    folder: FolderId = None,
    after: Annotated[int | None, Query(ge=0, lt=2**63, description="The last page's `next`.")] = None,
    limit: Count = 100,
) -> Page:
    """One page of the pictures, by folder and then by name; then the items."""
    entries = library.page(folder, after, limit + 1, where)
    last = str(entries[limit - 1].id) if len(entries) > limit else None
    return Page(pictures=[Picture.of(entry) for entry in entries[:limit]], next=last)


@router.get("/pictures/{id}")
def picture(library: Served, id: IdInPath) -> Picture:
    """One indexed picture or upload."""
    return Picture.of(library.item(id))


@router.get("/pictures/{id}/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": BINARY}}})
def thumbnail(library: Served, id: IdInPath, request: Request, size: Literal["small", "large"] = "small") -> Response:
    """The picture as an upright JPEG, at most 480 or 1,920 pixels long."""
    jpeg, is_stand_in = library.thumbnails.get(library.item(id), SIDES[size])
    may_be_kept = "v" in request.query_params and not is_stand_in
    headers = {"Cache-Control": "private, max-age=604800, immutable"} if may_be_kept else None
    return Response(jpeg, headers=headers, media_type="image/jpeg")


@router.post("/uploads", status_code=201, openapi_extra=BODY_IS_A_PICTURE)
async def upload(
    library: Served,
    request: Request,
    name: Annotated[str, Query(max_length=255, description="A label. Its ending tells a RAW file.")] = "upload",
) -> Picture:
    """Send a picture's bytes as the body, and get an id to search with. The picture does not enter the index."""
    announced_size = int(request.headers.get("content-length", 0))
    return Picture.of(await library.uploads.receive(request.stream(), name, announced_size))
