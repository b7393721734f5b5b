"""`lookalike audit`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

import lookalike
from lookalike import printable
from lookalike.cli import options
from lookalike.cli.opening import warn_of_other_files
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import as_objects, check_one_format, print_csv, print_json, say, warn, with_named_skips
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
    FLAWS = "flaws"
    UNLABELLED = "unlabelled"
    MISSING_PICTURES = "missing-pictures"
    SKIPPED = "skipped"


_TITLES = {
    Kind.LEAKS: "leaks",
    Kind.DUPLICATES: "groups of duplicates",
    Kind.CONFLICTS: "copies whose labels differ",
    Kind.WRONG_LABELS: "labels to check",
    Kind.OUTLIERS: "outliers",
    Kind.FLAWS: "flawed pictures",
    Kind.UNLABELLED: "pictures without a label",
    Kind.MISSING_PICTURES: "labels without a picture",
    Kind.SKIPPED: "files that were not read",
}


def audit(
    source: options.SourceArgument,
    against: Annotated[
        list[str] | None,
        Option("--against", metavar="TEST", help="A test set that is kept apart from the source. Repeatable."),
    ] = None,
    clean: Annotated[
        str | None, Option("--clean", metavar="OUT", help="Write the data set again, without duplicates and leaks.")
    ] = None,
    link: options.LinkOption = False,
    report: Annotated[str | None, Option("--report", metavar="DIR", help="Also write a page and CSV files.")] = None,
    fail_on: Annotated[
        list[Kind] | None,
        Option("--fail-on", metavar="KIND", help=f"Exit with 3 if there are any: {', '.join(Kind)}. Repeatable."),
    ] = None,
    method: options.MethodOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Find leaks, duplicates and wrong labels in a data set.

    The source is never changed.

    \b
    Example:
      lookalike audit data.yaml --report audit --clean cleaned
      lookalike audit train --against test --fail-on leaks
    """
    check_one_format(as_json, as_csv)
    with progress_bar() as progress:
        found = lookalike.audit(
            source, against=against, clean=clean, link=link, method=method, report=report, progress=progress
        )
    if Kind.LEAKS in (fail_on or ()) and not found.has_test_set:
        raise lookalike.ArgumentError("--fail-on leaks needs a test set; give one with --against")
    findings = {kind: list(_findings(found, kind)) for kind in Kind if found.has_test_set or kind is not Kind.LEAKS}
    if as_json:
        named = {name: as_objects(getattr(found, name)) for name in ("leaks", "missing_pictures", "left_out")}
        print_json(with_named_skips(found) | named)
    elif as_csv:
        rows = [(kind.value, *map(printable, each)) for kind, listed in findings.items() for each in listed]
        print_csv([("kind", "path", "detail"), *rows])
    else:
        splits = ", ".join(f"{count:,} in {name}" for name, count in found.splits.items())
        say(f"{counted(found.pictures, 'picture')} in {found.folder}{splits and f' ({splits})'}")
        for kind, listed in findings.items():
            say(f"{_TITLES[kind]}: {len(listed):,}")
            for path, detail in listed[:_SHOWN]:
                say(f"  {path}  {detail}".rstrip())
        if not report and any(len(listed) > _SHOWN for listed in findings.values()):
            warn(f"only the first {_SHOWN} of each are listed; --report DIR shows them, and --csv lists all")
    warn_of_other_files(found.passed_over)
    if found.page:
        warn(f"wrote {found.page}")
    if found.clean:
        warn(f"wrote {found.clean}, without {counted(len(found.left_out), 'file')}; its left_out.csv says why")
        gone = {each.path for each in found.left_out}
        if staying := sum(len(set(group.paths) - gone) > 1 for group in found.duplicates):
            warn(f"a test set stays whole, so {counted(staying, 'group')} of duplicates in it will be found again")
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
            case Kind.FLAWS:
                yield each.path, each.kind
            case Kind.OUTLIERS | Kind.UNLABELLED:
                yield each, ""
            case _:
                yield each[0], each[1]
