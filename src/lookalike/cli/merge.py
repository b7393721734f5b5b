"""`lookalike merge`."""

from typing import Annotated

from typer import Argument, Option

from lookalike import LookalikeError, MergeReport
from lookalike.cli import options
from lookalike.cli.opening import open_index, warn_of_missing_keypoints
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import as_objects, check_one_format, print_csv, print_json, say
from lookalike.frontend.tables import merge_rows
from lookalike.frontend.wording import byte_size, counted


def merge(
    folders: Annotated[
        list[str], Argument(metavar="SOURCE", help="Old drives, cards or exports. They stay as they are.")
    ],
    into: Annotated[str, Option("--into", metavar="LIBRARY", help="The folder that is to hold everything.")],
    layout: Annotated[
        str | None, Option("--layout", metavar="PATTERN", help="File by date, as in %Y/%m. Default: keep the folders.")
    ] = None,
    apply: options.ApplyOption = False,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Copy into your library the files that it lacks.

    A date, place, caption or rating that only a lesser copy has goes into a new XMP sidecar. Nothing is overwritten.

    \b
    Example:
      lookalike merge /mnt/old Takeout /media/card --into ~/Pictures --apply
    """
    check_one_format(as_json, as_csv)
    with open_index(index_path, method) as index:
        with progress_bar() as progress:
            report = index.merge(*folders, into=into, layout=layout, apply=apply, progress=progress)
        warn_of_missing_keypoints(index)
    if as_json:
        lists = {name: as_objects(getattr(report, name)) for name in ("copies", "held", "skipped")}
        print_json(vars(report) | lists)
    elif as_csv:
        print_csv(merge_rows(report))
    else:
        _show(report)
    if report.skipped:
        path, reason = report.skipped[0]
        raise LookalikeError(f"{counted(len(report.skipped), 'file')} left out; the first is {path}: {reason}")


def _show(report: MergeReport) -> None:
    for path, by in report.held:
        say(f"held     {path}  [by {by}]")
    for source, target, reason in report.copies:
        say(f"{'copied' if report.applied else 'copy':<7}  {source} -> {target}  [{reason}]")
    for path in report.sidecars:
        say(f"{'wrote' if report.applied else 'write':<7}  {path}  [with the date, place or caption of a lesser copy]")
    for path, reason in report.skipped:
        say(f"skipped  {path}  [{reason}]")
    to_be = "" if report.applied else "to be "
    work = f"{counted(len(report.copies), 'file')} ({byte_size(report.bytes)}) {to_be}copied"
    if report.sidecars:
        work += f", {counted(len(report.sidecars), 'sidecar')} {to_be}written"
    summary = f"{work}; {counted(len(report.held), 'file')} need no copy"
    if report.copies or report.sidecars:
        say(summary + ("" if report.applied else "; add --apply"))
    else:
        say(f"nothing to copy; the library holds {counted(len(report.held), 'file')}")
