"""Who may ask, and what a browser may do with the answers."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import Self
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lookalike import ArgumentError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "media-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_TOKEN = "this server needs its token; open the address that `lookalike serve` printed"
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_HOME_DOMAINS = "local", "localdomain", "lan", "home", "home.arpa", "internal"
_HEALTH = "/api/v1/health"
_ACCESS = "lookalike.access"
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Access:
    names: frozenset[str] = frozenset({"localhost"})
    """What the server may be called. Any other name could be a stranger's, pointed at this machine."""
    token: str | None = None
    """None lets in every user of this machine."""
    ticket: str = field(default_factory=lambda: _new_token())
    """Stands for the token once. A browser gets it on its command line, which every user of the machine can read."""
    cookie: str = "lookalike"
    allows_changes: bool = False
    is_shared: bool = False
    """Whether other machines are meant to reach the server."""

    @classmethod
    def of(cls, names: Iterable[str], token: str | None, allows_changes: bool, needs_token: bool = True) -> Self:
        """What the user asked for. A name or a token of their own means that others can reach the server."""
        own = set()
        for name in names:
            if not (parts := _HOST.fullmatch(name.lower())):
                raise ArgumentError(f"{name!r} is not a host name such as photos.example.com")
            own.add(parts["address"] or parts["name"])
        if token and not re.fullmatch("[!-~]+", token):
            raise ArgumentError("LOOKALIKE_TOKEN may have only ASCII letters, digits and signs")
        if (is_shared := bool(own or token)) and not needs_token:
            raise ArgumentError("--no-token is for this machine alone, so not with --host-name or LOOKALIKE_TOKEN")
        token = token or (_new_token() if needs_token else None)
        return cls(frozenset({"localhost", *own}), token, allows_changes=allows_changes, is_shared=is_shared)

    def at(self, host: str, address: str, port: int) -> Self:
        """For a server that was told to listen on `host`, and so is bound to `address`."""
        # Cookies ignore the port, so two servers on one machine need two names.
        local = replace(self, names=self.names | {host.lower()}, cookie=f"lookalike-{port}")
        if ipaddress.ip_address(address).is_loopback:
            return local
        if not self.token:
            raise ArgumentError(f"--no-token is for this machine alone, and other machines can reach {host}")
        machine = socket.gethostname().lower()
        short = machine.partition(".")[0]
        names = local.names | {machine, short, *(f"{short}.{domain}" for domain in _HOME_DOMAINS)}
        return replace(local, names=names, is_shared=True)

    def knows(self, host: str) -> bool:
        if not (parts := _HOST.fullmatch(host)):
            return False
        try:
            return ipaddress.ip_address(parts["address"] or parts["name"]).is_loopback or self.is_shared
        except ValueError:
            return parts["name"] in self.names

    def admits(self, token: str | None) -> bool:
        return self.token is None or _is_same(token, self.token)


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access, self._is_ticket_used = app, access, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if "sec-fetch-site" in request.headers:  # Only sent where a browser heeds this, and does not complain.
                    headers.setdefault("Cross-Origin-Opener-Policy", "same-origin")
            await send(message)

        answer = self._intercept(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        access, headers = self._access, request.headers
        host, is_page = headers.get("host", "").lower(), request.scope["path"] == "/"
        if not access.knows(host):
            return _refusal(403, "this server does not answer to that host name")
        # A browser sends no Origin for an image, but says whose page asks. A link to the page itself is harmless.
        is_from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_page
        own = [f"http://{host}", *[f"https://{host}"] * access.is_shared]  # A proxy may add TLS.
        is_own_origin = headers.get("origin", own[0]).lower() in own
        if is_from_elsewhere or not is_own_origin:
            return _refusal(403, "this server does not answer other sites")
        if access.token and is_page and self._welcomes(request.query_params.get("token")):
            rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
            welcome = RedirectResponse(f"/?{rest}" if rest else "/", 303)  # The token leaves the address bar.
            welcome.set_cookie(access.cookie, access.token, httponly=True, samesite="lax")
            return welcome
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        tokens = bearer.strip() if scheme.lower() == "bearer" else None, request.cookies.get(access.cookie)
        if request.scope["path"] == _HEALTH or any(map(access.admits, tokens)):
            request.scope[_ACCESS] = access
            return None
        if is_page:
            return HTMLResponse(
                (resources.files(__package__) / "static" / "refused.html").read_bytes(), 401, _CHALLENGE
            )
        return _refusal(401, _NO_TOKEN, _CHALLENGE)

    def _welcomes(self, token: str | None) -> bool:
        if not self._is_ticket_used and _is_same(token, self._access.ticket):
            self._is_ticket_used = True
            return True
        return self._access.admits(token)


def access_of(request: Request) -> Access:
    access: Access = request.scope[_ACCESS]
    return access


async def require_right_to_change(request: Request) -> None:
    if not access_of(request).allows_changes:
        raise HTTPException(403, "this server changes nothing; start it with --allow-changes")


CHANGES = [Depends(require_right_to_change)]
"""The dependencies of a route that changes something."""


def _is_same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(), secret.encode())


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
