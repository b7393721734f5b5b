"""`lookalike locate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from lookalike.cli import options
from lookalike.cli.opening import open_to_ask, warn_of_missing_keypoints
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.drawing.tables import location_rows


def locate(
    image: Annotated[str, Argument(metavar="IMAGE", help="A crop, an edited copy, a screenshot, or another shot.")],
    folders: options.InOption = None,
    top: options.TopOption = 10,
    region: options.RegionOption = None,
    within: options.WithinOption = None,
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
    from lookalike.drawing.output import check_drawing, write_picture

    check_one_format(as_json, as_csv)
    box = options.parse_region(region)
    if sheet is not None:
        check_drawing(sheet)
    with open_to_ask(index_path, method, folders, within, [image], box) as (index, scope):
        found = index.locate(image, top=top, region=box, within=scope)
        warn_of_missing_keypoints(index)
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv(location_rows(found))
    else:
        for match in found:
            place = ",".join(map(str, match.box))
            say(
                f"{match.score:.3f}  {match.kind:<6}  {place:<19}  {match.path}{'  (offline)' if match.offline else ''}"
            )
        if not found:
            warn("no verified match; `lookalike search` finds pictures that only look alike")
    if sheet is not None:
        from lookalike.drawing.sheet import Tile, contact_sheet

        tiles = [Tile(hit.path, f"{rank}.  {hit.kind}  {hit.score:.3f}", hit.box) for rank, hit in enumerate(found, 1)]
        write_picture(sheet, contact_sheet([Tile(Path(image), "where is this?", box)], tiles))
        warn(f"drew {sheet}")
