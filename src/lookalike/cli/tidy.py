"""`lookalike tidy` and `lookalike undo`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lookalike import ArgumentError, LookalikeError, Tidy, TidyReport
from lookalike.cli import options
from lookalike.cli.duplicates import prepare_reference
from lookalike.cli.opening import open_index, open_to_ask, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import as_objects, check_one_format, print_csv, print_json, say, warn
from lookalike.frontend.tables import tidies_rows, tidy_rows
from lookalike.frontend.wording import byte_size, counted, os_reason


def tidy(
    folders: options.InOption = None,
    within: options.WithinOption = None,
    against: options.AgainstOption = None,
    prefer: options.PreferOption = None,
    move_to: Annotated[
        str | None, Option("--move-to", metavar="DIR", help="Move spare files here, keeping their relative paths.")
    ] = None,
    trash: Annotated[bool, Option("--trash", help="Move spare files to the system's bin.")] = False,
    apply: options.ApplyOption = False,
    only: Annotated[
        str | None, Option("--only", metavar="PLAN.json", help="Move no more than this plan, saved with --json.")
    ] = None,
    keep_best: Annotated[
        int | None, Option("--keep-best", metavar="N", min=1, help="Also move all but the N sharpest of each burst.")
    ] = None,
    flaws: Annotated[
        list[str] | None,
        Option("--flaws", metavar="KINDS", help="Also move these: any of blurry,dark,bright,blank,damaged."),
    ] = None,
    carry: Annotated[
        bool, Option("--carry", help="Put a copy's own date, place or caption into a sidecar, so that it can go.")
    ] = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Move spare copies, and the files that you rejected, away.

    Nothing is deleted or overwritten, and `undo` puts back what went to a folder.

    \b
    Example:
      lookalike tidy --in ~/Pictures --move-to ~/Spare --apply
    """
    check_one_format(as_json, as_csv)
    if apply and not trash and move_to is None:  # A slip should not have to wait for the indexing.
        raise ArgumentError("--apply needs a target: --move-to DIR, or --trash")
    planned, unlisted = None if only is None else _sources_of(only), list[Path | str]()
    with open_to_ask(index_path, method, folders, within, unlisted=unlisted) as (index, scope):
        prepare_reference(index, against, scope, add=bool(folders))
        with progress_bar() as progress:
            report = index.tidy(
                within=scope,
                against=against or None,
                prefer=prefer or (),
                move_to=move_to,
                trash=trash,
                apply=apply,
                only=planned,
                keep_best=keep_best,
                flaws=[kind.strip() for each in flaws or () for kind in each.split(",")],
                carry=carry,
                progress=progress,
            )
        warn_of_missing_keypoints(index)
    if not report.applied:
        outcome = "would move; add --apply" + ("" if trash or move_to else " and --move-to DIR or --trash")
    else:
        outcome = "moved to the bin" if trash else "moved; `lookalike undo` puts them back"
    _print(report, outcome, as_json, as_csv)
    if unlisted:
        raise LookalikeError(f"{counted(len(unlisted), 'folder')} could not be listed; the first is {unlisted[0]}")


def undo(
    which: Annotated[int | None, Argument(metavar="[ID]", help="A tidy from --list. Default: the last.")] = None,
    as_list: Annotated[bool, Option("--list", help="Only list the tidies that can be undone.")] = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Put back what `tidy` moved to a folder.

    \b
    Example:
      lookalike undo
    """
    check_one_format(as_json, as_csv)
    if as_list and which is not None:
        raise ArgumentError("give an id or --list, not both")
    with open_index(index_path, method) as index:
        if as_list:
            _list(index.tidies(), as_json, as_csv)
            return
        with progress_bar() as progress:
            report = index.undo(which, progress=progress)
    _print(report, "put back", as_json, as_csv, is_undo=True)


def _list(tidies: Sequence[Tidy], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(tidies)
    elif as_csv:
        print_csv(tidies_rows(tidies))
    else:
        for each in tidies:
            when = f"{each.when.astimezone():%Y-%m-%d %H:%M}" if each.when else "earlier"
            files = f"{counted(each.files, 'file')} ({byte_size(each.bytes)})"
            say(f"{each.id:>3}  {when:<16}  {files} from {', '.join(map(str, each.folders))} to {each.target}")
        warn("`lookalike undo ID` puts one back" if tidies else "there is nothing to undo")


def _sources_of(plan: str) -> list[str]:
    try:  # From bytes, JSON is also read as PowerShell saves it.
        sources = [move["source"] for move in json.loads(Path(plan).expanduser().read_bytes())["moves"]]
    except OSError as error:
        raise ArgumentError(f"cannot read the plan {plan}: {os_reason(error)}") from error
    except (ValueError, LookupError, TypeError):
        sources = [None]
    if not all(isinstance(source, str) for source in sources):
        raise ArgumentError(f"{plan} is not a plan; save one with `lookalike tidy --json`")
    return sources


def _print(report: TidyReport, outcome: str, as_json: bool, as_csv: bool, *, is_undo: bool = False) -> None:
    if as_json:
        print_json(vars(report) | {name: as_objects(getattr(report, name)) for name in ("moves", "left", "failed")})
    elif as_csv:
        print_csv(tidy_rows(report))
    else:
        _show(report, outcome, is_undo)
    if report.failed:
        path, reason = report.failed[0]
        raise LookalikeError(f"{counted(len(report.failed), 'file')} could not be moved; the first is {path}: {reason}")


def _show(report: TidyReport, outcome: str, is_undo: bool) -> None:
    """The moves that lose something come last, under a heading of their own."""

    def show(moves: Sequence[tuple[Path, Path | None]], reasons: Sequence[str]) -> None:
        for (source, target), reason in zip(moves, reasons, strict=True):
            say(f"{'moved' if report.applied else 'move':<5}  {source}{f' -> {target}' if target else ''}{reason}")

    held = [move for move in report.moves if move.kept or is_undo]
    lost = [move for move in report.moves if not (move.kept or is_undo)]
    show(held, [f"  [held by {move.kept}]" if move.kept else "" for move in held])
    for path in report.sidecars:
        say(f"{'took back' if is_undo else 'wrote' if report.applied else 'write'}  {path}")
    for path, reason in report.left:
        say(f"stays  {path}: {reason}")
    if lost:
        say(f"No other file holds {'these' if len(lost) > 1 else 'this'}:")
        show(lost, [f"  [{move.reason}]" for move in lost])
    files = f"{counted(len(report.moves), 'file')} ({byte_size(report.bytes)})"
    files += f", {len(lost):,} of them with no other copy," if lost else ""
    say(f"{files} {outcome}" if report.moves else "nothing was moved" if report.applied else "nothing to move")
