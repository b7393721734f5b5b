"""`lookalike overlap`."""

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from lookalike import FolderOverlap, absolute_path
from lookalike.cli import options
from lookalike.cli.opening import check_folders, open_existing, open_index, refresh, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.frontend.tables import overlap_rows
from lookalike.frontend.wording import byte_size, counted

_FOUND = 3
_NAMED = 3


class Finding(StrEnum):
    LACKING = "lacking"


def overlap(
    folders: options.InOption = None,
    within: options.WithinOption = None,
    against: Annotated[
        list[str] | None,
        Option("--against", metavar="FOLDER", help="Count only the copies in this folder. Repeatable."),
    ] = None,
    fail_on: Annotated[
        Finding | None, Option("--fail-on", metavar="lacking", help="Exit with 3 if any file is nowhere else.")
    ] = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Show which folders and drives have copies elsewhere.

    Files of every kind count. Nothing is changed.

    \b
    Example:
      lookalike overlap --in /mnt/old --against ~/Pictures
    """
    check_one_format(as_json, as_csv)
    check_folders(folders or ())
    with (open_index if folders or within else open_existing)(index_path, method) as index:
        if folders:
            refresh(index, [*folders, *(each for each in against or () if os.path.isdir(absolute_path(each)))])
        with progress_bar() as progress:
            found = index.overlap(within=within or folders or None, against=against or None, progress=progress)
        warn_of_missing_keypoints(index)
    if as_json:
        print_json([{**vars(each), "reasons": list(each.reasons.values())} for each in found])
    elif as_csv:
        print_csv(overlap_rows(found))
    else:
        _show(found)
    if fail_on and any(each.lacking or not each.files for each in found):
        warn("some files are nowhere else, or could not be looked at")
        raise Exit(_FOUND)


def _show(found: Sequence[FolderOverlap]) -> None:
    """What lies below a folder of which nothing is held says nothing new."""
    above: list[FolderOverlap] = []
    for folder in found:
        above = [each for each in above if folder.path.is_relative_to(each.path)]
        if not above or above[-1].held_in:
            say(f"{'  ' * len(above)}{folder.path.name if above else folder.path}: {_summary(folder)}")
        above.append(folder)
    spare = [each for each in found if each.spare]
    size = byte_size(sum(each.bytes for each in spare))
    say(f"{counted(len(spare), 'spare folder')}; {size} can be freed" if spare else "no folder is spare")


def _summary(folder: FolderOverlap) -> str:
    held, files = folder.files - len(folder.lacking), counted(folder.files, "file")
    if not held:
        return f"0 of {files} are elsewhere{_unread(folder)}" if folder.files else folder.reason
    where = str(folder.held_in[0]) + (
        f" and {counted(more, 'other folder')}" if (more := len(folder.held_in) - 1) else ""
    )
    if not folder.lacking:
        verdict = f"spare, {byte_size(folder.bytes)}" if folder.spare else f"it stays, since {folder.reason}"
        return f"{f'all {files} are' if held > 1 else 'its 1 file is'} in {where}; {verdict}"
    only = sorted({*folder.lacking} - {*folder.unread})
    return (
        f"{held:,} of {files} are in {where}"
        + (f"; only here: {_names(folder, only)}" if only else "")
        + _unread(folder)
    )


def _unread(folder: FolderOverlap) -> str:
    return f"; unreadable or offline: {_names(folder, folder.unread)}" if folder.unread else ""


def _names(folder: FolderOverlap, paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(str(path.relative_to(folder.path)) for path in paths[:_NAMED]) + more
