"""The page and the API as one ASGI application."""

from importlib import resources
from pathlib import PurePath

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as Refusal
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from lookalike import ArgumentError, LookalikeError, PictureError, printable
from lookalike.frontend.wording import os_reason
from lookalike.web import browsing_routes, duplicate_routes, finding_routes, item_routes, tidy_routes
from lookalike.web.guard import Access, Guard
from lookalike.web.library import Library
from lookalike.web.schema import PREFIX, Problem

ROUTERS = [each.router for each in (browsing_routes, finding_routes, duplicate_routes, tidy_routes, item_routes)]
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(library: Library, access: Access) -> ASGIApp:
    # FastAPI's own documentation pages would load scripts from outside.
    app = FastAPI(title="Lookalike", version="1", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.library = library
    for router in ROUTERS:
        app.include_router(router, prefix=PREFIX, responses={"4XX": {"model": Problem}})
    for kind in (Refusal, LookalikeError, RequestValidationError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _as_problem)
    files = {file.name: file for file in (resources.files(__package__) / "static").iterdir()}

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_MEDIA_TYPES.get(PurePath(name).suffix))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        response = await static("index.html")
        # Or a browser would learn of each module only from the one that imports it.
        response.headers["Link"] = ", ".join(
            f"</static/{name}>; rel=modulepreload" for name in files if name.endswith(".js")
        )
        return response

    return Guard(app, access)


async def _as_problem(request: Request, error: Exception) -> Response:
    headers, more = None, {}
    match error:
        case Refusal():
            status, detail, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            first = error.errors()[0]
            status, detail = 422, f"{first['loc'][1]}: {first['msg']}"
            more = {"parameter": first["loc"][1]}
        case PictureError():
            status, detail = 422, f"the picture cannot be used: {error.reason}"
        case item_routes.CopyExistsError():
            status, detail, more = 409, str(error), {"copy_of": printable(error.key)}
        case ArgumentError() | ClientDisconnect():
            status, detail = 422, str(error)
        case OSError():
            status, detail = 409, f"a file cannot be read: {os_reason(error)}"
        case _:
            status, detail = 409, str(error)
    return JSONResponse({"detail": printable(detail), **more}, status, headers)
