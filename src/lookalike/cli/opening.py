"""Opening the index that a command names."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import warn, warn_of_skips
from lookalike.errors import ArgumentError, IndexBusyError, StoreError
from lookalike.results import AddReport

if TYPE_CHECKING:
    from lookalike.index import Index

_HOW_TO_FILL = "run `lookalike index FOLDER`, or give --in FOLDER"


def open_existing(path: str | None, method: str | None) -> "Index":
    """Commands that only read never create an index."""
    from lookalike.collection import index_folder
    from lookalike.index import Index
    from lookalike.store.store import store_exists

    folder = index_folder(path, method)
    if not store_exists(folder):
        raise StoreError(f"there is no index at {folder} yet; {_HOW_TO_FILL}")
    return Index(path, method=method)


@contextmanager
def open_to_ask(
    path: str | None,
    method: str | None,
    folders: Sequence[str] | None,
    within: Sequence[str] | None,
    queries: Sequence[str] = (),
    region: tuple[int, int, int, int] | None = None,
) -> Iterator[tuple["Index", list[str] | None]]:
    """The index, with the folders of `--in` brought up to date; and the folders to look in."""
    from lookalike.common.paths import absolute
    from lookalike.index import Index, collection_of
    from lookalike.media import decode
    from lookalike.search.scope import resolve_scope

    if folders:  # A slip should not have to wait for the indexing.
        check_folders(folders)
        for number, query in enumerate(queries):
            decode(absolute(query), region=None if number else region)
    scope = list(within or folders or ()) or None
    with Index(path, method=method) if folders else open_existing(path, method) as index:
        if folders:
            refresh(index, folders)
        store = collection_of(index).store
        with store.read() as view:
            has_files = view.has_files(resolve_scope(view, scope))
        if not has_files and folders:
            raise StoreError(f"there are no readable pictures in {', '.join(scope or ())}")
        if not has_files:
            where = f"holds nothing in {', '.join(scope)}" if scope else "is empty"
            raise StoreError(f"the index {store.folder} {where}; {_HOW_TO_FILL}")
        yield index, scope


def check_folders(folders: Sequence[str]) -> None:
    for folder in folders:
        if not os.path.isdir(os.path.expanduser(folder)):
            raise ArgumentError(f"{folder} is not a folder; for an unplugged drive, use --within")


def refresh(index: "Index", folders: Sequence[str]) -> None:
    try:
        with progress_bar() as progress:
            report = index.add(*folders, progress=progress)
    except IndexBusyError:
        warn("another writer is changing the index, so this uses what it holds now")
        return
    warn_of_skips(report.skipped)
    if report.added or report.updated or report.moved or report.removed:
        warn(f"indexed: {summary(report)}")


def summary(report: AddReport) -> str:
    counts = vars(report) | {"skipped": len(report.skipped)}
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count or name == "added")
