"""The routes that show what the library holds, and take uploads."""

import os
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.responses import FileResponse

from lookalike import Entry, LookalikeError, decode, printable
from lookalike.web import bodies
from lookalike.web.folders import Branch
from lookalike.web.guard import access_of
from lookalike.web.parameters import (
    BINARY,
    BODY_IS_A_PICTURE,
    Body,
    Count,
    Filtering,
    FolderId,
    IdInPath,
    Served,
    When,
    cores,
)
from lookalike.web.schema import Folder, Page, Picture, Status, Stayed, version_of
from lookalike.web.thumbnails import SIDES

router = APIRouter()

_VIDEO_TYPES = {
    ".webm": "video/webm",
    ".mkv": "video/x-matroska",
    ".avi": "video/x-msvideo",
    ".mts": "video/mp2t",
    ".m2ts": "video/mp2t",
}


@router.get("/health", responses={503: {"description": "The index cannot be read."}})
def health(request: Request) -> dict[str, str]:
    """Whether the server can answer. It needs no token, and tells nothing else."""
    try:
        request.app.state.library.index.entries(limit=1)
    except LookalikeError:
        raise HTTPException(503, "the server cannot answer") from None
    return {"status": "ok"}


@router.get("/status")
def status(library: Served, request: Request) -> Status:
    """What is served, how far the indexing is, and what the method can do."""
    updater, method = library.updater, library.method
    # In this order, the count is final once indexing is None, and never older than the state.
    indexing, state, tree = updater.progress, library.state(), library.tree()
    allows_changes = access_of(request).allows_changes
    return Status(
        folder=printable(library.folder) if library.folder else None,
        pictures=tree.files,
        revision=tree.revision,
        indexing=indexing,
        download=library.download,
        skipped=len(updater.skipped),
        polls_every=updater.polls_every,
        problem=updater.problem and printable(updater.problem),
        method=method.name,
        macro=method.default_weights[0] if method.default_weights and len(method.parts) == 2 else None,
        can_explain=method.can_explain,
        lacks_keypoints=tree.lacks_keypoints,
        max_upload_bytes=bodies.MOST_BYTES,
        library=library.id,
        state=state,
        index=printable(library.index.path),
        allows_changes=allows_changes,
        can_undo=bool(library.tidier.tidies()),
    )


@router.post("/rescan", status_code=204)
def rescan(library: Served) -> None:
    """Look through the served folder now, as the server does from time to time."""
    if not library.folder:
        raise HTTPException(409, "this server shows an index as it is; `lookalike index` brings that up to date")
    library.updater.wants_rescan.set()


@router.get("/skipped")
def skipped(library: Served, limit: Count = 1000) -> list[Stayed]:
    """The files of the served folder that could not be read, each with the reason."""
    found = sorted(library.updater.skipped.items())[:limit]
    return [Stayed(path=printable(path), reason=printable(reason)) for path, reason in found]


@router.get("/folders")
def folders(library: Served) -> list[Folder]:
    """The folders that hold pictures, each just before those inside it."""
    return [_folder(*each) for each in library.tree().branches.items()]


@router.get("/folders/{id}")
def folder(library: Served, id: Annotated[str, Path(pattern="^[0-9a-f]{16}$")]) -> Folder:
    """One folder. If it was renamed, it has another id now; if it is gone, this is the nearest one around it."""
    now = library.folder_now(id)
    return _folder(now, library.tree().branches[now])


@router.get("/pictures")
def pictures(
    library: Served,
    where: Filtering,
    folder: FolderId = None,
    after: Annotated[int | None, Query(ge=0, lt=2**63, description="The last page's `next`.")] = None,
    limit: Count = 100,
) -> Page:
    """One page of the pictures, by folder and then by name; then the items."""
    entries, has_more = library.page(folder, after, limit, where)
    return Page(pictures=[Picture.of(entry) for entry in entries], next=str(entries[-1].id) if has_more else None)


@router.get("/pictures/{id}")
def picture(
    library: Served,
    id: IdInPath,
    moment: When,
    follow: Annotated[bool, Query(description="Find it under its new id, if it was renamed or edited.")] = False,
) -> Picture:
    """One indexed picture or upload. With `page`, it has that page's size."""
    item = library.entry(int(id), follow=follow) if id.isdigit() else library.item(id)
    found = Picture.of(item)
    if moment.page and item.path and not found.offline:
        with cores:
            page = decode(item.path, page=moment.page)
        found.width, found.height, found.page = page.width, page.height, moment.page
    return found


@router.get("/pictures/{id}/thumbnail", response_class=Response, responses={200: {"content": {"image/jpeg": BINARY}}})
def thumbnail(
    library: Served, id: IdInPath, request: Request, moment: When, size: Literal["small", "large", "full"] = "small"
) -> Response:
    """The picture as an upright JPEG, at most 480, 1,920 or 8,192 pixels long."""
    jpeg, is_lasting = library.thumbnails.get(item := library.item(id), SIDES[size], moment)
    may_be_kept = is_lasting and request.query_params.get("v") == version_of(item)
    headers = {"Cache-Control": "private, max-age=604800, immutable"} if may_be_kept else None
    return Response(jpeg, headers=headers, media_type="image/jpeg")


@router.get("/pictures/{id}/video", response_class=Response, responses={200: {"content": {"video/*": BINARY}}})
def video(library: Served, id: IdInPath) -> Response:
    """An indexed video's own bytes, or a range of them."""
    if not (isinstance(item := library.item(id), Entry) and item.path and item.time is not None):
        raise HTTPException(404, "that is no indexed video")
    kind = _VIDEO_TYPES.get(item.path.suffix.lower(), "video/mp4")
    return FileResponse(item.path, media_type=kind, stat_result=os.stat(item.path))


@router.post("/uploads", status_code=201, openapi_extra=BODY_IS_A_PICTURE)
def upload(
    library: Served,
    picture: Body,
    name: Annotated[str, Query(max_length=255, description="A label. Its ending tells a RAW file.")] = "upload",
) -> Picture:
    """Send a picture's bytes as the body, and get an id to search with. The picture does not enter the index."""
    with cores:
        return Picture.of(library.uploads.keep(picture, name))


def _folder(folder_id: str, branch: Branch) -> Folder:
    name, path = printable(branch.path.name or os.sep), printable(branch.path)
    return Folder(id=folder_id, name=name, path=path, depth=branch.depth, pictures=branch.files)
