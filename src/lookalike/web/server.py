"""Listening, and running the application beside the caller's thread."""

import errno
import ipaddress
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

import ifaddr
import uvicorn

from lookalike import ArgumentError
from lookalike.frontend.wording import os_reason
from lookalike.web.app import create_app
from lookalike.web.guard import Access
from lookalike.web.library import Library

_STOP_SECONDS = 8  # For open requests. Docker kills a container 10 seconds after it asks it to stop.
_VIRTUAL_ADAPTER = re.compile(r"(?i)^(docker|br-|bridge|veth|virbr|lxc|vmnet|vbox|u?tun|tap|wg)|virtual")


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except UnicodeError:
        raise ArgumentError(f"cannot listen on {host}: it is not a host name") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArgumentError(f"port {port} is in use; stop what uses it, or choose another with --port") from error
        raise ArgumentError(f"cannot listen on {host}, port {port}: {os_reason(error)}") from error
    # Connections inherit this. Without it, a short answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(library: Library, listener: socket.socket, access: Access) -> Iterator[str]:
    """Answers requests until the block ends, and gives the address to open."""
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)
    app, token = create_app(library, access), quote(access.token or "", safe="")
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False, server_header=False)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener.dup()]], daemon=True)
    thread.start()
    address = next(_own_addresses(address.version), address) if address.is_unspecified else address
    shown = "localhost" if address.is_unspecified else f"[{address}]" if address.version == 6 else address
    try:
        yield f"http://{shown}:{port}/{f'?token={token}' if token else ''}"
    finally:
        server.should_exit = True
        thread.join(_STOP_SECONDS)


def _own_addresses(version: int) -> Iterator[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    """Those that another device may reach, the likeliest first."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: bool(_VIRTUAL_ADAPTER.search(adapter.nice_name)))
    found = (
        ipaddress.ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for one in adapters
        for each in one.ips
    )
    return (each for each in found if each.version == version and not (each.is_loopback or each.is_link_local))
