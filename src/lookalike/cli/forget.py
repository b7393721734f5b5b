"""`lookalike forget`."""

from typing import Annotated

from typer import Argument, Option

from lookalike import ArgumentError
from lookalike.cli import options
from lookalike.cli.opening import open_existing
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import counted


def forget(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help="Folders or files.")] = None,
    offline: Annotated[
        bool, Option("--offline", help="Drop only missing files, as of an unplugged drive, until they are back.")
    ] = False,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Take folders or files out of an index, but not off the disk.

    They stay out until they are added by name.

    \b
    Example:
      lookalike forget ~/Pictures/Private
    """
    if not paths and not offline:
        raise ArgumentError("name a folder or a file to forget, or give --offline")
    with open_existing(index_path, method, wait=wait) as index:
        removed = index.forget(*paths or (), offline=offline)
    if as_json:
        print_json({"removed": removed})
    else:
        say(f"forgot {counted(removed, 'file')}")
