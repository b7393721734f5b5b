"""`lookalike index`."""

import time
from contextlib import ExitStack
from typing import Annotated

from typer import Argument, Option

from lookalike import ArgumentError, IndexInfo, absolute_path
from lookalike.cli import options
from lookalike.cli.opening import index_exists, open_index, summary, warn_of_leftovers, warn_of_other_files
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import print_json, say, warn, with_named_skips
from lookalike.frontend.wording import counted, os_reason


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
    points: Annotated[
        int | None,
        Option(
            "--points",
            metavar="N",
            help="Keypoints per picture, up to 4000. More find more objects. Remembered. Default: 384.",
        ),
    ] = None,
    text: Annotated[
        bool | None,
        Option("--text/--no-text", help="Describe every picture for `search --text`. Slow. Remembered. Default: no."),
    ] = None,
    videos: Annotated[
        bool | None,
        Option("--videos/--no-videos", help="Take videos too. Needs the extra `video`. Remembered. Default: no."),
    ] = None,
    upgrade: Annotated[
        bool, Option("--upgrade", help="Move the index to the newest version of its method. It answers meanwhile.")
    ] = False,
    workers: options.WorkersOption = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Describe the pictures on this Dask cluster.")
    ] = None,
    wait: options.WaitOption = 0,
    method: options.MethodOption = None,
    vocabulary: options.VocabularyOption = None,
    model: options.ModelOption = None,
    text_model: options.TextModelOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Add folders or files to an index, or bring it up to date.

    \b
    Example:
      lookalike index ~/Pictures --exclude Screenshots
    """
    if not index_exists(index_path, method):
        _check_first_paths(paths)
    with ExitStack() as stack:
        executor = None
        if scheduler is not None:
            from lookalike.cli.cluster import connect

            executor, threads = stack.enter_context(connect(scheduler))
            workers = workers or threads
        started = time.monotonic()
        opened = open_index(
            index_path,
            method,
            vocabulary=vocabulary,
            model=model,
            keypoints=keypoints,
            text_model=text_model,
            wait=wait,
        )
        with opened, progress_bar() as progress:
            report = opened.add(
                *paths or (),
                exclude=exclude or (),
                max_pixels=max_pixels,
                upgrade=upgrade,
                points=points,
                text=text,
                videos=videos,
                workers=workers,
                executor=executor,
                progress=progress,
            )
            info = opened.info(check=False)
    warn_of_leftovers(report)
    warn_of_other_files(report.passed_over)
    _warn_of_versions(info)
    if as_json:
        partial = [{"path": path, "reason": reason} for path, reason in report.partial]
        print_json(with_named_skips(report) | {"partial": partial})
    else:
        say(f"{summary(report)} in {time.monotonic() - started:.1f} s; the index holds {counted(info.files, 'file')}")


def _warn_of_versions(info: IndexInfo) -> None:
    for role, change in (("upgrade", "the upgrade"), ("points", "the new number of points")):
        if role in info.described:
            missing = counted(info.pictures - info.described[role], "picture")
            warn(
                f"{change} waits for {missing} that could not be read; "
                "run `lookalike index` when they are back, or after `lookalike forget --offline`"
                + ("; an item must first be put again" if info.items else "")
            )
    if info.newer_version and "upgrade" not in info.described:
        warn(f"version {info.newer_version} of {info.method} exists; `lookalike index --upgrade` moves the index to it")


def _check_first_paths(paths: list[str] | None) -> None:
    """So that a slip leaves no empty index behind."""
    if not paths:
        raise ArgumentError("nothing is indexed yet; name a folder, as in `lookalike index ~/Pictures`")
    for path in paths:
        try:
            absolute_path(path).stat()
        except OSError as error:
            raise ArgumentError(f"cannot add {path}: {os_reason(error)}") from error
