"""`lookalike new`."""

import sys
from typing import Annotated

from typer import Argument, Option

from lookalike import LookalikeError, printable
from lookalike.cli import options
from lookalike.cli.opening import open_index, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.frontend.wording import counted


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
    """List the files on a card that your library lacks.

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
        print_csv([("path", "reason"), *((printable(path), printable(why)) for path, why in paths.reasons.items())])
    else:
        for path, reason in paths.reasons.items():
            if sys.stdout.isatty():
                say(f"{path}  [{reason}]")
            else:  # A script gets the paths alone.
                say(path)
                warn(f"{path}: {reason}")
        warn(
            counted(len(paths), "new file")
            + (f", copied to {copy_to}" if copy_to and paths and not paths.unread else "")
        )
    if unread := paths.unread:
        first = f"{unread[0]}: {paths.reasons[unread[0]]}"
        raise LookalikeError(f"{len(unread):,} of them could be neither compared nor copied; the first is {first}")
