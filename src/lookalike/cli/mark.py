"""`lookalike mark`."""

from enum import StrEnum
from typing import Annotated, Literal

from typer import Argument

from lookalike.cli import options
from lookalike.cli.opening import open_index
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import counted


class Mark(StrEnum):
    KEEP = "keep"
    REJECT = "reject"
    NONE = "none"


def mark(
    decision: Annotated[Mark, Argument(metavar="keep|reject|none", help="`none` takes a mark away.")],
    paths: Annotated[list[str], Argument(metavar="FILE", help="One or more pictures.")],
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
