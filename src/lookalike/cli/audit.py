"""`lookalike audit`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import lookalike
from lookalike import printable
from lookalike.cli import options
from lookalike.cli.opening import warn_of_other_files
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn, with_named_skips
from lookalike.frontend.wording import counted

if TYPE_CHECKING:
    from lookalike import AuditReport

_SHOWN = 10
_FAILED = 3


class Kind(StrEnum):
    LEAKS = "leaks"
    DUPLICATES = "duplicates"
    CONFLICTS = "conflicts"
    WRONG_LABELS = "wrong-labels"
    OUTLIERS = "outliers"
    SKIPPED = "skipped"


_TITLES = {
    Kind.LEAKS: "leaks",
    Kind.DUPLICATES: "groups of duplicates",
    Kind.CONFLICTS: "of those, filed under two classes",
    Kind.WRONG_LABELS: "labels to check",
    Kind.OUTLIERS: "outliers",
    Kind.SKIPPED: "files that were not read",
}


def audit(
    folder: Annotated[str, Argument(metavar="FOLDER", help="The data set. Its subfolders, if any, are its classes.")],
    against: Annotated[
        list[str] | None,
        Option("--against", metavar="TEST", help="Also find the pictures that this folder holds too. Repeatable."),
    ] = None,
    report: Annotated[str | None, Option("--report", metavar="DIR", help="Also write a page and CSV files.")] = None,
    fail_on: Annotated[
        list[Kind] | None,
        Option("--fail-on", metavar="KIND", help=f"Exit with 3 if there are any: {', '.join(Kind)}. Repeatable."),
    ] = None,
    method: options.MethodOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Find duplicates, leaks, wrong labels, outliers and unreadable files in a data set.

    \b
    Example:
      lookalike audit train --against test --report audit --fail-on leaks
    """
    check_one_format(as_json, as_csv)
    if Kind.LEAKS in (fail_on or ()) and not against:
        raise lookalike.ArgumentError("--fail-on leaks needs the test set, with --against")
    with progress_bar() as progress:
        found = lookalike.audit(folder, against=against or None, method=method, report=report, progress=progress)
    findings = {kind: list(_findings(found, kind)) for kind in Kind if against or kind is not Kind.LEAKS}
    if as_json:
        print_json(with_named_skips(found) | {"leaks": [{"path": path, "copy": copy} for path, copy in found.leaks]})
    elif as_csv:
        rows = [(kind.value, *map(printable, each)) for kind, listed in findings.items() for each in listed]
        print_csv([("kind", "path", "detail"), *rows])
    else:
        say(f"{counted(found.pictures, 'picture')} in {found.folder}")
        for kind, listed in findings.items():
            say(f"{_TITLES[kind]}: {len(listed):,}")
            for path, detail in listed[:_SHOWN]:
                say(f"  {path}  {detail}".rstrip())
        if not report and any(len(listed) > _SHOWN for listed in findings.values()):
            warn(f"only the first {_SHOWN} of each are listed; --report DIR shows them, and --csv lists all")
    warn_of_other_files(found.passed_over)
    if found.page:
        warn(f"wrote {found.page}")
    if failed := [kind.value for kind in dict.fromkeys(fail_on or ()) if findings[kind]]:
        warn(f"lookalike: the audit found {' and '.join(failed)}")
        raise Exit(_FAILED)


def _findings(found: "AuditReport", kind: Kind) -> Iterator[tuple[object, object]]:
    each: Any
    for each in getattr(found, kind.name.lower()):
        match kind:
            case Kind.DUPLICATES | Kind.CONFLICTS:
                yield each.paths[0], ", ".join(map(str, each.paths[1:]))
            case Kind.WRONG_LABELS:
                yield each.path, f"may be {each.suggested} ({each.score:.0%})"
            case Kind.OUTLIERS:
                yield each, ""
            case _:
                yield each[0], each[1]
