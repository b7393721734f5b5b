"""`lookalike duplicates`."""

import os
import stat
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lookalike.cli import options
from lookalike.cli.locate import warn_of_missing_keypoints
from lookalike.cli.opening import open_to_ask, refresh
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import print_json, say, warn
from lookalike.common.text import byte_size, counted
from lookalike.errors import ArgumentError, StoreError
from lookalike.results import DuplicateGroup

if TYPE_CHECKING:
    from lookalike.index import Index
    from lookalike.store.view import View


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
) -> None:
    """Group the files that show the same picture, the best copy first.

    Nothing is deleted.

    \b
    Example:
      lookalike duplicates --in ~/Downloads --against ~/Pictures
    """
    from lookalike.index import collection_of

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
            return
        with collection_of(index).store.read() as view:
            _show(view, groups)


def _prepare_reference(index: "Index", against: str, within: Sequence[str] | None, *, add: bool) -> None:
    """An empty answer must mean that nothing exists there, not that nothing was compared."""
    from lookalike.index import collection_of
    from lookalike.search.scope import resolve_scope

    if add and os.path.isdir(os.path.expanduser(against)):
        refresh(index, [against])
    with collection_of(index).store.read() as view:
        reference, scope = resolve_scope(view, [against]), resolve_scope(view, within)
        if reference is None or not view.has_files(reference):
            raise StoreError(f"the index holds nothing in {against}; run `lookalike index` on it first")
        if all(directory in reference for directory in view.directories(scope)):
            raise ArgumentError(f"there are no pictures outside {against} to compare with it")


def _show(view: "View", groups: Sequence[DuplicateGroup]) -> None:
    total = 0
    for group in groups:
        lines, seen, spare = [], set[object](), 0
        for number, (path, score) in enumerate(zip(group.paths, group.scores, strict=True)):
            entry = view.entry_at(os.fsencode(path))
            content = entry and view.content(entry.content_id)
            size, pixels = (content.size, f"{content.width}×{content.height}") if content else (0, "")
            note = _note(path, seen)
            spare += size if number and note != "link" else 0
            mark = f"{score:.3f}" if number else "best"
            lines.append(f"  {mark:<5}  {pixels:>11}  {byte_size(size):>8}  {path}{f'  ({note})' if note else ''}")
        for line in (f"{group.kind}: {counted(len(lines), 'file')}, {byte_size(spare)} to be won", *lines, ""):
            say(line)
        total += spare
    if groups:
        others = counted(sum(len(group.paths) - 1 for group in groups), "file")
        say(f"{counted(len(groups), 'group')}; {others} besides the best copies; {byte_size(total)} to be won")
    else:
        warn("no duplicates")


def _note(path: Path, seen: set[object]) -> str:
    """Deleting a link frees nothing, nor does deleting a second name of a file in `seen`."""
    try:
        status = path.stat()
        is_link = stat.S_ISLNK(path.lstat().st_mode)
    except OSError:
        return "offline"
    identity = (status.st_dev, status.st_ino or path)
    if is_link and seen:
        return "link"
    is_link |= identity in seen
    seen.add(identity)
    return "link" if is_link else ""
