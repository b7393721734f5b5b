"""`lookalike flaws`."""

from collections import Counter
from collections.abc import Sequence

import lookalike
from lookalike import Filter, Flaw
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.sheets import tile_of
from lookalike.cli.terminal import check_one_format, note_on, print_csv, print_json, say, warn
from lookalike.frontend.tables import flaw_rows

_MOST_DRAWN = 40  # Of each kind.


def flaws(
    folders: options.InOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    sheet: options.SheetOption = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """List blurry, dark, overexposed, blank and damaged pictures.

    Nothing is changed. `tidy --flaws` moves them away.

    \b
    Example:
      lookalike flaws --in ~/Pictures --sheet flaws.png
    """
    check_one_format(as_json, as_csv)
    if sheet:
        lookalike.check_output(sheet, drawing=True)
    with open_to_ask(index_path, method, folders, within, may_be_empty=bool(folders)) as (index, scope):
        with progress_bar() as progress:
            found = index.flaws(within=scope, where=where, progress=progress)
        if sheet:
            _draw(sheet, index, found)
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv(flaw_rows(found))
    else:
        for flaw in found:
            say(f"{flaw.kind:<7}  {flaw.score:.2f}  {flaw.key}{note_on(flaw)}")
        counts = Counter(flaw.kind for flaw in found).most_common()
        warn(", ".join(f"{count:,} {kind}" for kind, count in counts) or "no flaws")


def _draw(sheet: str, index: "lookalike.Index", found: Sequence[Flaw]) -> None:
    sections = []
    for kind, count in Counter(flaw.kind for flaw in found).most_common():
        worst = [flaw for flaw in found if flaw.kind == kind][:_MOST_DRAWN]
        amount = f"the worst {len(worst)} of {count:,}" if count > len(worst) else str(count)
        sections.append(
            (f"{kind.capitalize()}: {amount}", [tile_of(index, each, f"{each.score:.2f}") for each in worst])
        )
    lookalike.save_drawing(sheet, lookalike.contact_sheet(sections or [("No flaws", [])]))
    warn(f"drew {sheet}")
