"""The routes that store, show and delete items."""

from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from lookalike import Entry, PictureError
from lookalike.frontend.typed import parse_attributes
from lookalike.web.guard import CHANGES
from lookalike.web.library import Library
from lookalike.web.parameters import BODY_IS_A_PICTURE, Body, Served, cores
from lookalike.web.schema import Picture


class _AnyText(PathConvertor):
    regex = r"[\s\S]*"  # Starlette's own stops at a line break.


register_url_convertor("any_text", _AnyText())


async def _key(
    request: Request, library: Served, key: Annotated[str, Path(description="Any text, percent-encoded.")]
) -> str:
    if library.folder:
        raise HTTPException(409, "this server shows one folder; to serve items, start it without FOLDER")
    try:  # The server has replaced what is not UTF-8, which would make two keys one.
        unquote_to_bytes(request.scope.get("raw_path", b"")).decode()
    except UnicodeError:
        raise HTTPException(422, "a key must be UTF-8, percent-encoded") from None
    return key


router = APIRouter(prefix="/items/{key:any_text}")
_Key = Annotated[str, Depends(_key)]


@router.put(
    "",
    dependencies=CHANGES,
    responses={201: {"model": Picture, "description": "The key is new."}},
    openapi_extra=BODY_IS_A_PICTURE,
)
def put_item(
    library: Served,
    key: _Key,
    picture: Body,
    response: Response,
    attribute: Annotated[list[str], Query(description="NAME=VALUE. Repeatable.")] = [],  # noqa: B006 (FastAPI copies it)
) -> Picture:
    """Store the body under a key, in place of any item that has it."""
    attributes, is_new = parse_attributes(attribute), not library.index.item(key)
    try:
        with cores:
            library.index.put(key, picture, attributes)
    except PictureError as error:
        raise HTTPException(415, f"the body is no readable picture: {error.reason}") from error
    response.status_code = 201 if is_new else 200
    return Picture.of(_found(library, key))


@router.get("")
def get_item(library: Served, key: _Key) -> Picture:
    """An item's facts and attributes. Its `id` works like any other."""
    return Picture.of(_found(library, key))


@router.delete("", dependencies=CHANGES, status_code=204)
def delete_item(library: Served, key: _Key) -> None:
    """Take an item out."""
    if not library.index.delete(key):
        raise _unknown()


def _found(library: Library, key: str) -> Entry:
    if not (entry := library.index.item(key)):
        raise _unknown()
    return entry


def _unknown() -> HTTPException:
    return HTTPException(404, "no item has that key")
