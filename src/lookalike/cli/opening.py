"""Opening the index that a command names."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import lookalike
from lookalike import AddReport, ArgumentError, IndexBusyError, StoreError, absolute_path
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import warn, warn_of_skips
from lookalike.frontend.wording import counted

_HOW_TO_FILL = "run `lookalike index FOLDER`, or give --in FOLDER"
_NAMED_FOLDERS, _NAMED_KINDS = 3, 8


def index_exists(path: str | None, method: str | None) -> bool:
    return lookalike.Index.exists(lookalike.Index.default_path(method) if path is None else path)


def open_index(path: str | None, method: str | None, **settings: Any) -> "lookalike.Index":
    with progress_bar() as progress:
        return lookalike.Index(path, method=method, progress=progress, **settings)


def open_existing(path: str | None, method: str | None, **settings: Any) -> "lookalike.Index":
    """Commands that only read never create an index."""
    if not index_exists(path, method):
        folder = lookalike.Index.default_path(method) if path is None else absolute_path(path)
        raise StoreError(f"there is no index at {folder} yet; {_HOW_TO_FILL}")
    return open_index(path, method, **settings)


@contextmanager
def open_to_ask(
    path: str | None,
    method: str | None,
    folders: Sequence[str] | None,
    within: Sequence[str] | None,
    queries: Sequence[str] = (),
    region: tuple[int, int, int, int] | None = None,
    unlisted: list[Path | str] | None = None,
    *,
    may_be_empty: bool = False,
    **settings: Any,
) -> Iterator[tuple["lookalike.Index", list[str] | None]]:
    """The index, with the folders of `--in` brought up to date; and the folders to look in.

    `unlisted` gets the folders that could not be listed.
    """
    if folders:  # A slip should not have to wait for the indexing.
        check_folders(folders)
        for number, query in enumerate(queries):
            lookalike.decode(query, region=None if number else region)
    scope = list(within or folders or ()) or None
    with (open_index if folders else open_existing)(path, method, **settings) as index:
        if folders:
            ([] if unlisted is None else unlisted).extend(refresh(index, folders))
        if not may_be_empty and not index.entries(within=scope, limit=1, items=True):
            if folders:
                raise StoreError(f"there are no readable pictures in {', '.join(scope or ())}")
            where = f"holds nothing in {', '.join(scope)}" if scope else "is empty"
            raise StoreError(f"the index {index.path} {where}; {_HOW_TO_FILL}")
        yield index, scope


def check_folders(folders: Sequence[str]) -> None:
    for folder in folders:
        if not os.path.isdir(absolute_path(folder)):
            raise ArgumentError(f"{folder} is not a folder; for an unplugged drive, use --within")


def refresh(index: "lookalike.Index", folders: Sequence[str]) -> list[Path | str]:
    """Gives the folders that could not be listed."""
    try:
        with progress_bar() as progress:
            report = index.add(*folders, progress=progress)
    except IndexBusyError:
        warn("another writer is changing the index, so this uses what it holds now")
        return []
    warn_of_leftovers(report)
    warn_of_other_files(report.passed_over)
    if report.added or report.updated or report.moved or report.removed:
        warn(f"indexed: {summary(report)}")
    return [path for path, _ in report.skipped if os.path.isdir(path)]


def summary(report: AddReport) -> str:
    counts = {name: getattr(report, name) for name in ("added", "updated", "moved", "unchanged", "removed", "offline")}
    counts["skipped"] = len(report.skipped)
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count or name == "added")


def warn_of_leftovers(report: AddReport) -> None:
    warn_of_skips(report.skipped)
    if report.offline:
        places, more = report.offline_folders[:_NAMED_FOLDERS], len(report.offline_folders) - _NAMED_FOLDERS
        where = ", ".join(map(str, places)) + (f" and {counted(more, 'more folder')}" if more > 0 else "")
        warn(
            f"kept as offline, since a drive may be unplugged: {counted(report.offline, 'missing file')} in {where}; "
            "`lookalike forget --offline` drops them"
        )
    if report.in_cloud:
        warn(f"not read, since they would be downloaded: {counted(report.in_cloud, 'cloud placeholder')}")


def warn_of_other_files(passed_over: Mapping[str, int]) -> None:
    if not (counts := Counter(passed_over).most_common()):
        return
    videos = [each for each in counts if lookalike.is_video(f"file{each[0]}")]
    others = [each for each in counts if each not in videos]
    parts = [_kinds(videos) + " (--videos takes these, with the extra `video`)"] if videos else []
    parts += [_kinds(others[:_NAMED_KINDS])] if others else []
    if rest := sum(count for _, count in others[_NAMED_KINDS:]):
        parts.append(f"{rest:,} more")
    warn(f"passed over: {'; '.join(parts)}")


def _kinds(counts: Sequence[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {kind or 'other'}" for kind, count in counts)


def warn_of_missing_keypoints(index: "lookalike.Index") -> None:
    if missing := index.info(check=False).pictures_without_keypoints:
        warn(
            f"no keypoints for {counted(missing, 'picture')}, so crops and edited copies of them are missed; "
            "run `lookalike index --keypoints` to add them"
        )
