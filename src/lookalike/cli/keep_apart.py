"""`lookalike keep-apart`."""

from typing import Annotated

from typer import Argument, Option

from lookalike import ArgumentError
from lookalike.cli import options
from lookalike.cli.opening import open_existing, open_index
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import counted


def keep_apart(
    paths: Annotated[list[str] | None, Argument(metavar="FILE", help="Two or more pictures.")] = None,
    as_list: Annotated[bool, Option("--list", help="List the indexed files that are kept apart.")] = False,
    undo: Annotated[bool, Option("--undo", help="Let them be grouped again.")] = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Stop some pictures from being grouped as copies.

    This holds under any name, and in every index of yours.

    \b
    Example:
      lookalike keep-apart print.jpg web.jpg
    """
    if as_list and not (paths or undo):
        _list(index_path, method, as_json)
        return
    if as_list or not paths:
        raise ArgumentError("name the files to keep apart, or give --list alone")
    with open_index(index_path, method) as index:
        index.keep_apart(*paths, undo=undo)
    if as_json:
        print_json({"paths": paths, "apart": not undo})
    else:
        say(f"{counted(len(paths), 'file')} {'may be grouped again' if undo else 'kept apart'}")


def _list(index_path: str | None, method: str | None, as_json: bool) -> None:
    with open_existing(index_path, method) as index:
        pairs = [(first.path, second.path) for first, second in index.kept_apart()]
    if as_json:
        print_json(pairs)
    for first, second in () if as_json else pairs:
        say(f"{first}  {second}")
