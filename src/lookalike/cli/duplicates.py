"""`lookalike duplicates`."""

import os
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from typer import Option

import lookalike
from lookalike import ArgumentError, DuplicateGroup, StoreError
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask, refresh, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn
from lookalike.common.paths import absolute
from lookalike.common.text import byte_size, counted
from lookalike.drawing.tables import group_rows


class Kind(StrEnum):
    IDENTICAL = "identical"
    COPY = "copy"


def duplicates(
    folders: options.InOption = None,
    within: options.WithinOption = None,
    against: Annotated[
        str | None, Option("--against", metavar="FOLDER", help="Only what already exists in this folder.")
    ] = None,
    kind: Annotated[
        Kind | None, Option("--kind", help="Only files whose bytes agree, or only groups with an edited copy.")
    ] = None,
    min_score: Annotated[
        float | None, Option("--min-score", metavar="S", min=0, max=1, help="Only copies this close to the best one.")
    ] = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Group the files that show the same picture, the best copy first.

    Nothing is deleted.

    \b
    Example:
      lookalike duplicates --in ~/Downloads --against ~/Pictures
    """
    check_one_format(as_json, as_csv)
    with open_to_ask(index_path, method, folders, within) as (index, scope):
        if against is not None:
            _prepare_reference(index, against, scope, add=bool(folders))
        with progress_bar() as progress:
            least = 1 if kind is Kind.IDENTICAL else min_score
            groups = index.duplicates(within=scope, against=against, min_score=least, progress=progress)
        groups = [group for group in groups if kind in (None, group.kind)]
        if kind is not Kind.IDENTICAL:
            warn_of_missing_keypoints(index)
    if as_json:
        print_json(groups)
    elif as_csv:
        print_csv(group_rows(groups))
    else:
        _show(groups)


def _prepare_reference(index: "lookalike.Index", against: str, within: Sequence[str] | None, *, add: bool) -> None:
    """An empty answer must mean that nothing exists there, not that nothing was compared."""
    if add and os.path.isdir(absolute(against)):
        refresh(index, [against])
    if not (reference := index.folders(within=against)):
        raise StoreError(f"the index holds nothing in {against}; run `lookalike index` on it first")
    if index.folders(within=within).keys() <= reference.keys():
        raise ArgumentError(f"there are no pictures outside {against} to compare with it")


def _show(groups: Sequence[DuplicateGroup]) -> None:
    total = 0
    for group in groups:
        spare = sum(file.bytes or 0 for file in group.files[1:] if not file.link)
        say(f"{group.kind}: {counted(len(group.files), 'file')}, {byte_size(spare)} to be won")
        for number, (file, score) in enumerate(zip(group.files, group.scores, strict=True)):
            mark, pixels = f"{score:.3f}" if number else "best", f"{file.width}×{file.height}"
            note = "  (offline)" if file.offline else "  (link)" if file.link else ""
            say(f"  {mark:<5}  {pixels:>11}  {byte_size(file.bytes or 0):>8}  {file.path}{note}")
        say()
        total += spare
    if groups:
        others = counted(sum(len(group.paths) - 1 for group in groups), "file")
        say(f"{counted(len(groups), 'group')}; {others} besides the best copies; {byte_size(total)} to be won")
    else:
        warn("no duplicates")
