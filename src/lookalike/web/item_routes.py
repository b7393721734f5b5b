"""The routes that store, show and delete items."""

import json
from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from lookalike import Entry, LookalikeError, PictureError
from lookalike.frontend.typed import parse_attributes
from lookalike.web.guard import CHANGES
from lookalike.web.library import Library
from lookalike.web.parameters import BODY_IS_A_PICTURE, Body, Served, cores
from lookalike.web.schema import Picture

_MOST_JSON_BYTES = 2**17
_BODY_IS_AN_OBJECT = {
    "requestBody": {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}
}


class CopyExistsError(LookalikeError):
    def __init__(self, key: str) -> None:
        super().__init__(f"not stored, since it is a copy of {key}")
        self.key = key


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
    responses={
        201: {"model": Picture, "description": "The key is new."},
        409: {"description": "The index has a copy of it."},
    },
    openapi_extra=BODY_IS_A_PICTURE,
)
def put_item(
    library: Served,
    key: _Key,
    picture: Body,
    response: Response,
    attribute: Annotated[list[str], Query(description="NAME=VALUE. Repeatable.")] = [],  # noqa: B006 (FastAPI copies it)
    unless_copy: Annotated[bool, Query(description="Answer 409 if the index has a copy under another key.")] = False,
) -> Picture:
    """Store the body under a key, in place of any item that has it."""
    attributes, is_new = parse_attributes(attribute), not library.index.item(key)
    try:
        with cores:
            copy = library.index.put(key, picture, attributes, unless_copy=unless_copy)
    except PictureError as error:
        raise HTTPException(415, f"the body is no readable picture: {error.reason}") from error
    if copy:
        raise CopyExistsError(copy.key)
    response.status_code = 201 if is_new else 200
    return Picture.of(_found(library, key))


@router.patch("", dependencies=CHANGES, openapi_extra=_BODY_IS_AN_OBJECT)
def set_attributes(library: Served, key: _Key, body: Body) -> Picture:
    """Change the attributes that the JSON body names, and keep the others. `null` removes one."""
    _found(library, key)
    if body.stat().st_size > _MOST_JSON_BYTES:
        raise HTTPException(413, f"the body is over the limit of {_MOST_JSON_BYTES:,} bytes")
    try:
        attributes = json.loads(body.read_bytes())
    except (ValueError, RecursionError):
        raise HTTPException(422, 'the body must be JSON such as {"price": 39.5}') from None
    library.index.set_attributes(key, attributes)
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
