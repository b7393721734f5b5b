"""`lookalike tidy` and `lookalike undo`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from lookalike import ArgumentError, LookalikeError, TidyReport
from lookalike.cli import options
from lookalike.cli.duplicates import prepare_reference
from lookalike.cli.opening import open_index, open_to_ask, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say
from lookalike.frontend.tables import tidy_rows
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
    apply: Annotated[bool, Option("--apply", help="Do it. Without this, only the plan is printed.")] = False,
    only: Annotated[
        str | None, Option("--only", metavar="PLAN.json", help="Move no more than this plan, saved with --json.")
    ] = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Move away the duplicates whose loss loses nothing.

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
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Put back what the last `tidy --move-to` moved.

    \b
    Example:
      lookalike undo
    """
    check_one_format(as_json, as_csv)
    with open_index(index_path, method) as index, progress_bar() as progress:
        report = index.undo(progress=progress)
    _print(report, "put back", as_json, as_csv)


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


def _print(report: TidyReport, outcome: str, as_json: bool, as_csv: bool) -> None:
    if as_json:
        moves = [{"source": source, "target": target} for source, target in report.moves]
        left = [{"path": path, "reason": reason} for path, reason in report.left]
        failed = [{"path": path, "reason": reason} for path, reason in report.failed]
        print_json({**vars(report), "moves": moves, "left": left, "failed": failed})
    elif as_csv:
        print_csv(tidy_rows(report))
    else:
        for source, target in report.moves:
            say(f"{'moved' if report.applied else 'move':<5}  {source}" + (f" -> {target}" if target else ""))
        for path, reason in report.left:
            say(f"stays  {path}: {reason}")
        files = f"{counted(len(report.moves), 'file')} ({byte_size(report.bytes)})"
        say(f"{files} {outcome}" if report.moves else "nothing was moved" if report.applied else "nothing to move")
    if report.failed:
        path, reason = report.failed[0]
        raise LookalikeError(f"{counted(len(report.failed), 'file')} could not be moved; the first is {path}: {reason}")
