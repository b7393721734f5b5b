"""`lookalike mark`."""

from enum import StrEnum
from typing import Annotated, Literal

from typer import Argument, Option

from lookalike import ArgumentError
from lookalike.cli import options
from lookalike.cli.opening import open_existing, open_index
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import counted


class Mark(StrEnum):
    KEEP = "keep"
    REJECT = "reject"
    NONE = "none"


def mark(
    decision: Annotated[Mark | None, Argument(metavar="keep|reject|none", help="`none` takes a mark away.")] = None,
    paths: Annotated[list[str] | None, Argument(metavar="FILE", help="One or more pictures.")] = None,
    as_list: Annotated[bool, Option("--list", help="List the indexed files that have a mark.")] = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Mark files to keep, or for `tidy` to move away.

    A mark holds in every index of yours, follows a renamed file, and lapses when the file is edited.

    \b
    Example:
      lookalike mark reject IMG_1041.JPG IMG_1042.JPG
    """
    if as_list and not decision:
        _list(index_path, method, as_json)
        return
    if as_list or not (decision and paths):
        raise ArgumentError("give keep, reject or none, and then the files; or give --list alone")
    chosen: Literal["keep", "reject"] | None = (
        None if decision is Mark.NONE else "keep" if decision is Mark.KEEP else "reject"
    )
    with open_index(index_path, method) as index:
        index.mark(chosen, *paths)
    if as_json:
        print_json({"paths": paths, "mark": chosen})
    else:
        outcome = {"keep": "marked to keep", "reject": "rejected; `lookalike tidy` plans the move", "none": "unmarked"}
        say(f"{counted(len(paths), 'file')} {outcome[decision]}")


def _list(index_path: str | None, method: str | None, as_json: bool) -> None:
    with open_existing(index_path, method) as index:
        found = index.marked()
    if as_json:
        print_json(found)
    for entry in () if as_json else found:
        say(f"{entry.mark:<6}  {entry.path}")
