"""`lookalike new`."""

from typing import Annotated

from typer import Argument, Option

from lookalike.cli import options
from lookalike.cli.opening import open_index, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.common.text import counted, printable


def new(
    folder: Annotated[str, Argument(metavar="CARD", help="A card, an old disk, or any folder.")],
    against: Annotated[list[str], Option("--against", metavar="LIBRARY", help="What you have already. Repeatable.")],
    copy_to: Annotated[
        str | None, Option("--copy-to", metavar="DIR", help="Also copy them here, keeping their relative paths.")
    ] = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """List the pictures on a card that your library holds in no equal or better form.

    The library is indexed first, and the card is not.

    \b
    Example:
      lookalike new /media/card --against ~/Pictures --copy-to ~/Pictures/Imported
    """
    check_one_format(as_json, as_csv)
    with open_index(index_path, method) as index:
        with progress_bar() as progress:
            paths = index.new(folder, against=against, copy_to=copy_to, progress=progress)
        warn_of_missing_keypoints(index)
    if as_json:
        print_json(paths)
    elif as_csv:
        print_csv([("path",), *((printable(path),) for path in paths)])
    else:
        for path in paths:
            say(path)
        warn(counted(len(paths), "new picture") + (f", copied to {copy_to}" if copy_to and paths else ""))
