"""`lookalike serve`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lookalike import ArgumentError, LookalikeError, absolute_path
from lookalike.cli import options
from lookalike.cli.opening import index_exists, open_index, summary, warn_of_leftovers, warn_of_other_files
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import output_errors, say, warn

if TYPE_CHECKING:
    from lookalike.web.library import Library


def serve(
    folder: Annotated[
        str | None,
        Argument(metavar="FOLDER", help="Index and watch this folder, and show only it. None: show the whole index."),
    ] = None,
    port: Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8765,
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other devices connect.")
    ] = "127.0.0.1",
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page in a browser.")] = True,
    no_token: Annotated[
        bool, Option("--no-token", help="Let every user of this machine in, with no token. Only on loopback.")
    ] = False,
    allow_changes: Annotated[
        bool,
        Option("--allow-changes", help="Let visitors mark files, tidy, and change items."),
    ] = False,
    move_to: Annotated[
        str | None,
        Option("--move-to", metavar="DIR", help="Where the page moves spare files. Default: a folder in FOLDER."),
    ] = None,
    host_names: Annotated[
        list[str] | None,
        Option("--host-name", metavar="NAME", help="Also answer to this name, as behind a proxy. Repeatable."),
    ] = None,
    method: options.MethodOption = None,
    text_model: options.TextModelOption = None,
    index_path: options.IndexOption = None,
) -> None:
    """Search by eye, in a web page.

    Every request needs the token in the printed address. It is new each time, unless LOOKALIKE_TOKEN sets it.

    \b
    Example:
      lookalike serve ~/Pictures
    """
    import webbrowser

    from lookalike.web.guard import Access
    from lookalike.web.library import Library
    from lookalike.web.server import listen, serving

    access = Access.of(host_names or (), os.environ.get("LOOKALIKE_TOKEN"), allow_changes, needs_token=not no_token)
    if not index_exists(index_path, method):  # A slip should leave no empty index behind.
        if folder is None and not allow_changes:
            raise ArgumentError("nothing is indexed yet; name a folder, as in `lookalike serve ~/Pictures`")
        if folder is not None and not os.path.isdir(absolute_path(folder)):
            raise ArgumentError(f"{folder} is not a folder")
    with _until_stopped(), ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        access = access.at(host, *listener.getsockname()[:2])
        library = stack.enter_context(
            Library(stack.enter_context(open_index(index_path, method, text_model=text_model)), folder, move_to)
        )
        if folder is None:  # A health check should pass only once answers are quick.
            library.warm_up()
        url = stack.enter_context(serving(library, listener, access))
        say(url)
        with output_errors():
            sys.stdout.flush()
        warn("Lookalike is at that address. Press Ctrl-C to stop.")
        if browser:
            page = url if no_token else f"{url.partition('?')[0]}?token={access.ticket}"
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
        if folder is not None:
            library.updater.follow(lambda: _update(library))
        while True:
            time.sleep(1)


@contextmanager
def _until_stopped() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does: requests are answered, and work is committed. But it is no failure."""
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        yield
    except KeyboardInterrupt:
        if received == [signal.SIGTERM]:
            os._exit(0)  # A search for duplicates may still be running, and is not waited for.
        raise


def _update(library: "Library") -> None:
    try:
        with progress_bar() as progress:
            report = library.updater.run(progress)
    except LookalikeError as error:
        warn(f"{error}; the page shows what it holds now")
    else:
        warn_of_leftovers(report)
        warn_of_other_files(report.passed_over)
        warn(f"indexed: {summary(report)}")
    library.warm_up()
