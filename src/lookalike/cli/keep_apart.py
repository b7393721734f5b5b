"""`lookalike keep-apart`."""

from typing import Annotated

from typer import Argument, Option

from lookalike.cli import options
from lookalike.cli.opening import open_index
from lookalike.cli.terminal import print_json, say
from lookalike.frontend.wording import counted


def keep_apart(
    paths: Annotated[list[str], Argument(metavar="FILE", help="Two or more pictures.")],
    undo: Annotated[bool, Option("--undo", help="Let them be grouped again.")] = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Never group these pictures with each other, under any name and in any index.

    \b
    Example:
      lookalike keep-apart print.jpg web.jpg
    """
    with open_index(index_path, method) as index:
        index.keep_apart(*paths, undo=undo)
    if as_json:
        print_json({"paths": paths, "apart": not undo})
    else:
        say(f"{counted(len(paths), 'file')} {'may be grouped again' if undo else 'kept apart'}")
