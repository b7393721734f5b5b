"""`lookalike search`."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import lookalike
from lookalike import ArgumentError, Entry, Filter, Match
from lookalike.cli import options
from lookalike.cli.each import EachOption, OnError, OnErrorOption, ask_each, pictures_of
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.sheets import draw_matches
from lookalike.cli.terminal import check_one_format, note_on, print_csv, print_json, say, warn
from lookalike.frontend.tables import match_rows
from lookalike.frontend.wording import counted

if TYPE_CHECKING:
    from lookalike import Index, TextMatches


def search(
    images: Annotated[
        list[str] | None, Argument(metavar="IMAGE", help="Several pictures make one combined query.")
    ] = None,
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="Search by text, alone or with pictures. Needs a model.")
    ] = None,
    budget: Annotated[
        int | None,
        Option("--budget", metavar="N", min=0, help="For --text: how many more pictures the model sees. Default: 400."),
    ] = None,
    keys: Annotated[
        list[str] | None, Option("--key", metavar="KEY", help="Search with the item that has this key. Repeatable.")
    ] = None,
    each: EachOption = False,
    on_error: OnErrorOption = OnError.SKIP,
    folders: options.InOption = None,
    top: options.TopOption = 10,
    region: options.RegionOption = None,
    unlike: Annotated[
        list[str] | None, Option("--unlike", metavar="IMAGE", help="Less like this one. Repeatable.")
    ] = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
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
    """Find pictures by example, or by text.

    \b
    Example:
      lookalike search photo.jpg --in ~/Pictures --sheet out.png
      lookalike search --text "dog on a beach" --in ~/Pictures
    """
    check_one_format(as_json, as_csv)
    box, parts = options.parse_region(region), None if weights is None else options.parse_weights(weights)
    if sheet is not None:
        lookalike.check_output(sheet, drawing=True)
    like, unlike = images or [], unlike or []
    _check_question(bool(like or keys), text, weights=weights, budget=budget, text_model=text_model)
    if each:
        pictures = pictures_of(like, text=text, key=keys, region=region, sheet=sheet, unlike=unlike or None)
        with open_to_ask(index_path, method, folders, within) as (index, scope):
            ask = partial(index.search, top=top, within=scope, where=where, weights=parts)
            ask_each(pictures, ask, on_error, line=_line, rows=match_rows if as_csv else None, as_json=as_json)
        return
    asked = [*like, *unlike]
    with open_to_ask(index_path, method, folders, within, asked, box, text_model=text_model) as (index, scope):
        examples: list[str | Entry] = [*like, *(_item(index, key) for key in keys or ())]
        shared: dict[str, Any] = {"top": top, "region": box, "unlike": unlike, "within": scope, "where": where}
        if text is None:
            matches = index.search(examples, weights=parts, **shared)
        else:
            with progress_bar() as progress:
                matches = index.search_text(text, like=examples, budget=budget, progress=progress, **shared)
            _say_what_was_seen(matches)
        if where and not matches:
            warn("no picture passes the filter")
        show_matches(matches, as_json, as_csv)
        if sheet is not None:
            draw_matches(sheet, index, examples, matches, box, unlike, text)


def _check_question(
    has_pictures: bool, text: str | None, *, weights: str | None, budget: int | None, text_model: str | None
) -> None:
    """A slip should not have to wait for the indexing."""
    if text is None and not has_pictures:
        raise BadParameter("give an IMAGE, or --text")
    if text is None and (budget, text_model) != (None, None):
        raise ArgumentError("--budget and --text-model are for a search with --text")
    if text is not None and not text.strip():
        raise ArgumentError("--text needs some words")
    if text is not None and weights is not None:
        raise ArgumentError("--weights is for a search without --text")


def _item(index: "Index", key: str) -> Entry:
    if not (found := index.item(key)):
        raise ArgumentError(f"no item has the key {key!r:.60}")
    return found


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
            say(_line(match))


def _line(match: Match) -> str:
    return f"{match.score:.3f}  {match.key}{note_on(match)}"
