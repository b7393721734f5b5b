"""`lookalike duplicates`."""

import os
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from typer import Option

import lookalike
from lookalike import ArgumentError, DuplicateGroup, Filter, GroupFile, StoreError, absolute_path
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask, refresh, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, note_on, print_csv, print_json, say, warn
from lookalike.frontend.tables import group_rows
from lookalike.frontend.wording import byte_size, counted


class Kind(StrEnum):
    IDENTICAL = "identical"
    COPY = "copy"
    SIMILAR = "similar"


def duplicates(
    folders: options.InOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    against: options.AgainstOption = None,
    prefer: options.PreferOption = None,
    similar: Annotated[bool, Option("--similar", help="Also group bursts, retakes and variants.")] = False,
    confirm: Annotated[
        bool,
        Option("--confirm/--no-confirm", help="Compare the original files. Without this, no file is called spare."),
    ] = True,
    kind: Annotated[
        Kind | None, Option("--kind", metavar="identical|copy|similar", help="Only groups of this kind.")
    ] = None,
    min_score: Annotated[
        float | None,
        Option("--min-score", metavar="S", min=0, max=1, help="Only copies with at least this score, from 0 to 1."),
    ] = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Group the files that show the same picture.

    Nothing is changed. `tidy` moves the spare files away.

    \b
    Example:
      lookalike duplicates --in ~/Downloads --against ~/Pictures
    """
    check_one_format(as_json, as_csv)
    with open_to_ask(index_path, method, folders, within) as (index, scope):
        prepare_reference(index, against, scope, add=bool(folders))
        with progress_bar() as progress:
            least = 1 if kind is Kind.IDENTICAL else min_score
            groups = index.duplicates(
                within=scope,
                where=where,
                against=against or None,
                min_score=least,
                similar=similar or kind is Kind.SIMILAR,
                prefer=prefer or (),
                confirm=confirm,
                progress=progress,
            )
        groups = [group for group in groups if kind in (None, group.kind)]
        if kind is not Kind.IDENTICAL:
            warn_of_missing_keypoints(index)
    if as_json:
        print_json(groups)
    elif as_csv:
        print_csv(group_rows(groups))
    else:
        _show(groups)


def prepare_reference(
    index: "lookalike.Index", against: Sequence[str] | None, within: Sequence[str] | None, *, add: bool
) -> None:
    """An empty answer must mean that nothing exists there, not that nothing was compared."""
    if not against:
        return
    if add and (present := [folder for folder in against if os.path.isdir(absolute_path(folder))]):
        refresh(index, present)
    for folder in against:
        if not index.folders(within=folder):
            raise StoreError(f"the index holds nothing in {folder}; run `lookalike index` on it first")
    has_items = not within and index.info(check=False).items
    if index.folders(within=within).keys() <= index.folders(within=against).keys() and not has_items:
        raise ArgumentError(f"there are no pictures outside {', '.join(against)} to compare with")


def _show(groups: Sequence[DuplicateGroup]) -> None:
    for group in groups:
        gain = "" if group.kind == "similar" else f", {_space_freed(group.files)}"
        say(f"{group.kind}: {counted(len(group.files), 'file')}{gain}")
        for number, (file, score) in enumerate(zip(group.files, group.scores, strict=True)):
            say(_line(file, f"{score:.3f}" if number else "best"))
        say()
    if groups:
        spare = [file for group in groups for file in group.files if file.spare]
        count = f"{counted(len(spare), 'spare file')}; " if spare else ""
        say(f"{counted(len(groups), 'group')}; {count}{_space_freed(spare)}")
    else:
        warn("no duplicates")


def _line(file: GroupFile, mark: str) -> str:
    sizes = f"{f'{file.width}×{file.height}':>11}  {byte_size(file.bytes or 0):>8}"
    note = "  (link)" if file.link and not file.offline else note_on(file)
    note += {"keep": "  (marked to keep)", "reject": "  (rejected)", None: ""}[file.mark]
    advice = "spare" if file.spare else "drop" if file.mark == "reject" else "keep"
    return f"  {mark:<5}  {advice:<5}  {sizes}  {file.key}{note}  [{file.reason}]"


def _space_freed(files: Sequence[GroupFile]) -> str:
    size = sum(file.bytes or 0 for file in files if file.spare)
    return f"{byte_size(size)} can be freed" if size else "none is spare"
