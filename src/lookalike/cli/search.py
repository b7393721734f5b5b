"""`lookalike search`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from lookalike import ArgumentError, Match
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.common.text import counted
from lookalike.drawing.tables import match_rows

if TYPE_CHECKING:
    from lookalike import TextMatches


def search(
    images: Annotated[
        list[str] | None, Argument(metavar="IMAGE", help="Several pictures make one combined query.")
    ] = None,
    text: Annotated[
        str | None, Option("--text", metavar="WORDS", help="Search by words, alone or with pictures. Needs a model.")
    ] = None,
    budget: Annotated[
        int | None,
        Option("--budget", metavar="N", min=0, help="For --text: how many more pictures the model sees. Default: 400."),
    ] = None,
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
    text_model: options.TextModelOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Find the pictures that look most like one or several, or that some words describe.

    \b
    Example:
      lookalike search photo.jpg --in ~/Pictures --sheet out.png
      lookalike search --text "dog on a beach" --in ~/Pictures
    """
    from lookalike.drawing.output import check_drawing

    check_one_format(as_json, as_csv)
    box, parts = options.parse_region(region), None if weights is None else options.parse_weights(weights)
    if sheet is not None:
        check_drawing(sheet)
    like, unlike = images or [], unlike or []
    _check_question(like, text, weights=weights, budget=budget, text_model=text_model)
    asked = [*like, *unlike]
    with open_to_ask(index_path, method, folders, within, asked, box, text_model=text_model) as (index, scope):
        if text is None:
            matches = index.search(like, top=top, region=box, unlike=unlike, within=scope, weights=parts)
        else:
            with progress_bar() as progress:
                matches = index.search_text(
                    text, top=top, within=scope, budget=budget, like=like, unlike=unlike, region=box, progress=progress
                )
            _say_what_was_seen(matches)
    show_matches(matches, as_json, as_csv)
    if sheet is not None:
        draw_matches(sheet, like, matches, box, unlike, text)


def _check_question(
    like: Sequence[str], text: str | None, *, weights: str | None, budget: int | None, text_model: str | None
) -> None:
    """A slip should not have to wait for the indexing."""
    if text is None and not like:
        raise BadParameter("give an IMAGE, or words with --text")
    if text is None and (budget, text_model) != (None, None):
        raise ArgumentError("--budget and --text-model are for a search with --text")
    if text is not None and not text.strip():
        raise ArgumentError("--text needs some words")
    if text is not None and weights is not None:
        raise ArgumentError("--weights is for a search without --text")


def _say_what_was_seen(matches: "TextMatches") -> None:
    if matches.seen < matches.pictures:
        warn(
            f"the model has seen {matches.seen:,} of {counted(matches.pictures, 'picture')} "
            f"({100 * matches.seen // matches.pictures}%), so better matches may exist; "
            "search again to see more, or run `lookalike index --text` to describe them all"
        )
    if not matches.kept:
        warn("the index is read-only or busy, so what the model described for this search is not kept")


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
    text: str | None = None,
) -> None:
    from lookalike.drawing.output import write_picture
    from lookalike.drawing.sheet import Tile, contact_sheet

    queries = [Tile(Path(image), "like this", region) for image in like]
    queries += [Tile(Path(image), "unlike this") for image in unlike]
    results = [Tile(match.path, f"{rank}.  {match.score:.3f}") for rank, match in enumerate(matches, 1)]
    write_picture(sheet, contact_sheet(queries, results, text))
    warn(f"drew {sheet}")
