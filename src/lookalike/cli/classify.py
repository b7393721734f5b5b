"""`lookalike classify`."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import lookalike
from lookalike import ArgumentError, Filter, Label, absolute_path, printable
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.sheets import tile_of
from lookalike.cli.terminal import check_one_format, note_on, print_csv, print_json, say, warn
from lookalike.frontend.tables import label_rows

if TYPE_CHECKING:
    from lookalike import Index

_UNLABELLED = "(unlabelled)"
_DRAWN, _MOST_DRAWN_CLASSES = 5, 20


def classify(
    examples: Annotated[
        str | None, Argument(metavar="EXAMPLES", help="Holds one subfolder of pictures for each class.")
    ] = None,
    texts: Annotated[
        list[str] | None,
        Option(
            "--label",
            metavar="TEXT",
            help="A class described by text, in place of EXAMPLES. Repeatable. Needs a model.",
        ),
    ] = None,
    folders: options.InOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    min_confidence: Annotated[
        float, Option("--min-confidence", metavar="C", min=0, max=1, help="Leave the less sure ones unlabelled.")
    ] = 0,
    always_label: Annotated[
        bool, Option("--always-label", help="Give the nearest class even to a picture that belongs to none.")
    ] = False,
    copy_to: Annotated[
        str | None, Option("--copy-to", metavar="DIR", help="Copy them into a folder for each class.")
    ] = None,
    sheet: options.SheetOption = None,
    method: options.MethodOption = None,
    text_model: options.TextModelOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Sort pictures into classes, from examples or from names.

    \b
    Example:
      lookalike classify ~/Sorted --in ~/Pictures --min-confidence 0.9 --copy-to ~/Out
      lookalike classify --label receipt --label cat --in ~/Pictures
    """
    check_one_format(as_json, as_csv)
    if (examples is None) == (texts is None):
        raise BadParameter("give either a folder of EXAMPLES, or --label for each class")
    if examples is not None and not os.path.isdir(absolute_path(examples)):  # A slip should not wait for the indexing.
        raise ArgumentError(f"{examples} is not a folder of class folders")
    if sheet is not None:
        lookalike.check_output(sheet, drawing=True)
    with open_to_ask(index_path, method, folders, within, text_model=text_model) as (index, scope):
        with progress_bar() as progress:
            labels = index.classify(
                examples or texts or (),
                within=scope,
                where=where,
                min_confidence=min_confidence,
                always_label=always_label,
                copy_to=copy_to,
                progress=progress,
            )
        _show(labels, as_json, as_csv)
        if sheet is not None:
            _draw(sheet, index, labels)


def _show(labels: Sequence[Label], as_json: bool, as_csv: bool) -> None:
    counts = Counter(printable(each.label or _UNLABELLED) for each in labels)
    if as_json:
        print_json(labels)
    elif as_csv:
        print_csv(label_rows(labels))
    else:
        width = max(map(len, counts), default=0)
        for each in sorted(labels, key=lambda each: (each.label is None, each.label, -each.confidence)):
            say(f"{each.confidence:.3f}  {printable(each.label or _UNLABELLED):<{width}}  {each.key}{note_on(each)}")
    warn(", ".join(f"{count:,} {name}" for name, count in counts.most_common()) or "no picture passes the filter")


def _draw(sheet: str, index: "Index", labels: Sequence[Label]) -> None:
    """Mistakes lie among the least sure, so those are shown too."""
    sections, counts = [], Counter(each.label for each in labels)
    for name, count in counts.most_common(_MOST_DRAWN_CLASSES):
        own = sorted((each for each in labels if each.label == name), key=lambda each: -each.confidence)
        title = f"{name or _UNLABELLED}: {count:,}" + ", the surest and the least sure" * (count > 2 * _DRAWN)
        shown = own[:_DRAWN] + own[_DRAWN:][-_DRAWN:]
        sections.append((title, [tile_of(index, each, f"{each.confidence:.3f}") for each in shown]))
    lookalike.save_drawing(sheet, lookalike.contact_sheet(sections))
    warn(f"drew {sheet}" + f", with the {len(sections)} largest classes" * (len(sections) < len(counts)))
