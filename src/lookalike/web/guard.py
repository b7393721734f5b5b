"""Who may ask, and what a browser may do with the answers."""

import ipaddress
import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Access:
    names: frozenset[str] = frozenset({"localhost"})
    """What the server may be called. Any other name could be a stranger's, pointed at this machine."""
    token: str | None = None
    """Set if the server can be reached from other machines."""
    cookie: str = "lookalike"

    def knows(self, host: str) -> bool:
        if not (parts := _HOST.fullmatch(host)):
            return False
        try:
            return ipaddress.ip_address(parts["address"] or parts["name"]).is_loopback or self.token is not None
        except ValueError:
            return parts["name"] in self.names

    def admits(self, token: str | None) -> bool:
        return self.token is None or secrets.compare_digest((token or "").encode(), self.token.encode())


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(HTTPConnection(scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        access, headers = self._access, request.headers
        host, is_page = headers.get("host", "").lower(), request.scope["path"] == "/"
        if not access.knows(host):
            return _refusal(403, "this server does not answer to that host name")
        # A browser sends no Origin for an image, but says whose page asks. A link to the page itself is harmless.
        is_from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_page
        if is_from_elsewhere or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return _refusal(403, "this server does not answer other sites")
        if access.token and is_page and access.admits(request.query_params.get("token")):
            welcome = RedirectResponse("/", 303)  # The token leaves the address bar.
            welcome.set_cookie(access.cookie, access.token, httponly=True, samesite="lax")
            return welcome
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if access.admits(bearer) or access.admits(request.cookies.get(access.cookie)):
            return None
        detail = "this server needs its token; open the address that `lookalike serve` printed"
        return _refusal(401, detail, {"WWW-Authenticate": "Bearer"})


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
