"""`lookalike backup`."""

from typing import Annotated

from typer import Argument

from lookalike import absolute_path
from lookalike.cli import options
from lookalike.cli.opening import open_existing
from lookalike.cli.terminal import print_json, say


def backup(
    out: Annotated[str, Argument(metavar="OUT", help="A new or empty folder. It becomes an index.")],
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Copy an index safely, even while it is in use.

    \b
    Example:
      lookalike backup products-monday.index --index products.index
    """
    with open_existing(index_path, method, readonly=True) as index:
        index.backup(out)
    if as_json:
        print_json({"path": absolute_path(out)})
    else:
        say(f"wrote {absolute_path(out)}")
