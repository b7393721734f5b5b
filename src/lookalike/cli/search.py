"""`lookalike search`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lookalike import Match
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.drawing.tables import match_rows


def search(
    images: Annotated[list[str], Argument(metavar="IMAGE", help="Several pictures make one combined query.")],
    folders: options.InOption = None,
    top: options.TopOption = 10,
    region: options.RegionOption = None,
    unlike: Annotated[
        list[str] | None, Option("--unlike", metavar="IMAGE", help="Less like this one. Repeatable.")
    ] = None,
    within: options.WithinOption = None,
    weights: Annotated[
        str | None, Option("--weights", metavar="MACRO:MICRO", help="Colour and layout against fine detail.")
    ] = None,
    sheet: options.SheetOption = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Find the pictures that look most like one or several.

    \b
    Example:
      lookalike search photo.jpg --in ~/Pictures --sheet out.png
    """
    from lookalike.drawing.output import check_drawing

    check_one_format(as_json, as_csv)
    box, parts = options.parse_region(region), None if weights is None else options.parse_weights(weights)
    if sheet is not None:
        check_drawing(sheet)
    with open_to_ask(index_path, method, folders, within, [*images, *(unlike or ())], box) as (index, scope):
        matches = index.search(images, top=top, region=box, unlike=unlike or (), within=scope, weights=parts)
    show_matches(matches, as_json, as_csv)
    if sheet is not None:
        draw_matches(sheet, images, matches, box, unlike or ())


def show_matches(matches: Sequence[Match], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(matches)
    elif as_csv:
        print_csv(match_rows(matches))
    else:
        for match in matches:
            say(f"{match.score:.3f}  {match.path}{'  (offline)' if match.offline else ''}")


def draw_matches(
    sheet: str,
    like: Sequence[str],
    matches: Sequence[Match],
    region: tuple[int, int, int, int] | None = None,
    unlike: Sequence[str] = (),
) -> None:
    from lookalike.drawing.output import write_picture
    from lookalike.drawing.sheet import Tile, contact_sheet

    queries = [Tile(Path(image), "like this", region) for image in like]
    queries += [Tile(Path(image), "unlike this") for image in unlike]
    results = [Tile(match.path, f"{rank}.  {match.score:.3f}") for rank, match in enumerate(matches, 1)]
    write_picture(sheet, contact_sheet(queries, results))
    warn(f"drew {sheet}")
