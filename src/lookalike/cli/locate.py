"""`lookalike locate`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from typer import Argument, BadParameter

import lookalike
from lookalike import Filter, Location
from lookalike.cli import options
from lookalike.cli.each import EachOption, OnError, OnErrorOption, ask_each, pictures_of
from lookalike.cli.opening import open_to_ask, warn_of_missing_keypoints
from lookalike.cli.sheets import draw_answer, tile_of
from lookalike.cli.terminal import check_one_format, note_on, print_csv, print_json, say, warn
from lookalike.frontend.tables import location_rows


def locate(
    images: Annotated[
        list[str], Argument(metavar="IMAGE", help="A crop, an edited copy, a screenshot, or another shot.")
    ],
    each: EachOption = False,
    on_error: OnErrorOption = OnError.SKIP,
    folders: options.InOption = None,
    top: options.TopOption = 10,
    region: options.RegionOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    sheet: options.SheetOption = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Find where a crop, an edited copy or an object appears.

    Each match is verified, and has a box: X,Y,W,H in its own pixels.

    \b
    Example:
      lookalike locate crop.jpg --in ~/Pictures --sheet out.png
    """
    check_one_format(as_json, as_csv)
    box = options.parse_region(region)
    if sheet is not None:
        lookalike.check_output(sheet, drawing=True)
    if each:
        pictures = pictures_of(images, region=region, sheet=sheet)
    elif len(images) > 1:
        raise BadParameter("give one IMAGE, or several with --each")
    with open_to_ask(index_path, method, folders, within, () if each else images, box) as (index, scope):
        ask = partial(index.locate, top=top, region=box, within=scope, where=where)
        if each:
            ask_each(pictures, ask, on_error, line=_line, rows=location_rows if as_csv else None, as_json=as_json)
        else:
            _show(found := ask(images[0]), as_json, as_csv)
        warn_of_missing_keypoints(index)
        if sheet is not None:
            tiles = [
                tile_of(index, hit, f"{n}.  {hit.kind}  {hit.score:.3f}", hit.box) for n, hit in enumerate(found, 1)
            ]
            draw_answer(sheet, [tile_of(index, images[0], "where is this?", box)], tiles)


def _show(found: Sequence[Location], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv(location_rows(found))
    elif not found:
        warn("no verified match; `lookalike search` finds pictures that only look alike")
        warn("if the query is a small part of a picture, too few stored points may lie in it: index with --points 2000")
    else:
        for match in found:
            say(_line(match))


def _line(match: Location) -> str:
    return f"{match.score:.3f}  {match.kind:<6}  {','.join(map(str, match.box)):<19}  {match.key}{note_on(match)}"
