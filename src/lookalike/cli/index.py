"""`lookalike index`."""

import os
import time
from contextlib import ExitStack
from typing import Annotated

from typer import Argument, Option

from lookalike.cli import options
from lookalike.cli.opening import summary
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import print_json, say, warn, warn_of_skips, with_named_skips
from lookalike.common.text import counted
from lookalike.errors import ArgumentError


def index(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH", help="Folders or files. None: all that was added before.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option("--exclude", metavar="GLOB", help="Leave out what matches. Repeatable and remembered; '' clears it."),
    ] = None,
    max_pixels: Annotated[
        int | None,
        Option("--max-pixels", metavar="N", min=1, help="Skip larger pictures. Remembered. Default: 256000000."),
    ] = None,
    keypoints: Annotated[
        bool | None,
        Option("--keypoints/--no-keypoints", help="Store what `locate` and `duplicates` need. Default: yes."),
    ] = None,
    workers: options.WorkersOption = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Describe the pictures on this Dask cluster.")
    ] = None,
    method: options.MethodOption = None,
    vocabulary: options.VocabularyOption = None,
    model: options.ModelOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Add folders or files to an index, or bring it up to date.

    \b
    Example:
      lookalike index ~/Pictures --exclude Screenshots
    """
    from lookalike.collection import index_folder
    from lookalike.index import Index, collection_of
    from lookalike.search.summary import offline_folders
    from lookalike.store.store import store_exists

    if not store_exists(index_folder(index_path, method)):
        _check_first_paths(paths)
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            from lookalike.cli.cluster import connect

            executor, threads = stack.enter_context(connect(scheduler))
            workers = workers or threads
        started = time.monotonic()
        opened = Index(index_path, method=method, vocabulary=vocabulary, model=model, keypoints=keypoints)
        with opened, progress_bar() as progress:
            report = opened.add(
                *paths or (),
                exclude=exclude or (),
                max_pixels=max_pixels,
                workers=workers,
                executor=executor,
                progress=progress,
            )
            files, offline = len(opened), offline_folders(collection_of(opened).store)
    warn_of_skips(report.skipped)
    for folder in offline:
        warn(f"{folder} is missing or empty, so its entries are kept as offline; `lookalike forget` drops them")
    if as_json:
        print_json(with_named_skips(report))
    else:
        say(f"{summary(report)} in {time.monotonic() - started:.1f} s; the index holds {counted(files, 'file')}")


def _check_first_paths(paths: list[str] | None) -> None:
    """So that a slip leaves no empty index behind."""
    if not paths:
        raise ArgumentError("nothing is indexed yet; name a folder, as in `lookalike index ~/Pictures`")
    for path in paths:
        if not os.path.exists(os.path.expanduser(path)):
            raise ArgumentError(f"cannot add {path}: no such file or directory")
