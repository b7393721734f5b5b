"""`lookalike sample`."""

from typing import Annotated

from typer import Argument, Option

import lookalike
from lookalike import Filter, printable
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.sheets import tile_of
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn

_MOST_DRAWN = 200


def sample(
    count: Annotated[int, Argument(metavar="COUNT", min=1, help="How many pictures.")],
    folders: options.InOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    copy_to: Annotated[str | None, Option("--copy-to", metavar="DIR", help="Also copy them into this folder.")] = None,
    sheet: options.SheetOption = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Pick a varied subset of pictures, such as to label first.

    \b
    Example:
      lookalike sample 200 --in unlabelled --copy-to to-label
    """
    check_one_format(as_json, as_csv)
    if sheet:
        lookalike.check_output(sheet, drawing=True)
    with open_to_ask(index_path, method, folders, within) as (index, scope):
        with progress_bar() as progress:
            found = index.sample(count, within=scope, where=where, copy_to=copy_to, progress=progress)
        if sheet:
            tiles = [tile_of(index, each, str(number)) for number, each in enumerate(found[:_MOST_DRAWN], 1)]
            lookalike.save_drawing(sheet, lookalike.contact_sheet([("Sample", tiles)]))
            warn(f"drew {sheet}")
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv([("rank", "path"), *((number, printable(each.key)) for number, each in enumerate(found, 1))])
    else:
        for entry in found:
            say(entry.key)
