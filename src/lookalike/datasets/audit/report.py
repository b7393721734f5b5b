"""An audit's page, which shows each finding beside its evidence, and its CSV files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lookalike.common.paths import UserPath, absolute
from lookalike.common.spreadsheet import to_csv
from lookalike.common.text import printable
from lookalike.common.threads import ordered_map
from lookalike.datasets.audit.results import AuditReport
from lookalike.datasets.classification.model import Neighbourhood
from lookalike.drawing.data_urls import as_data_url
from lookalike.drawing.output import write_output
from lookalike.drawing.templates import render
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.moving import writable_folder
from lookalike.media.decode import decode

_PAGE = "audit.html"
_TABLES = "duplicates", "leaks", "wrong_labels", "outliers", "skipped"
_SIGNATURE = b'<meta name="generator" content="Lookalike">'
_MOST_SHOWN, _MOST_IN_GROUP, _WITNESSES, _SIDE = 60, 6, 2, 200


@dataclass(frozen=True)
class Evidence:
    root: Path
    against: list[Path]
    paths: list[Path]
    around: Neighbourhood

    def class_of(self, path: Path | None) -> str | None:
        parts = path.relative_to(self.root).parts if path and path.is_relative_to(self.root) else ()
        return parts[0] if len(parts) > 1 else None

    def folder_of(self, path: Path) -> Path:
        return next((each for each in self.against if path.is_relative_to(each)), self.root)

    @cached_property
    def labels(self) -> list[str | None]:
        return list(map(self.class_of, self.paths))

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(filter(None, self.labels)))

    def nearest(self, path: Path, count: int, label: str | None = None) -> list[Path]:
        place = self._places[path]
        order = np.argsort(-self.around.centred @ self.around.centred[place], kind="stable").tolist()
        return [self.paths[at] for at in order if at != place and label in (None, self.labels[at])][:count]

    @cached_property
    def _places(self) -> dict[Path, int]:
        return {path: place for place, path in enumerate(self.paths)}


class _Figure(NamedTuple):
    path: Path
    caption: str
    is_subject: bool = False


class _Finding(NamedTuple):
    title: str
    figures: list[_Figure]
    is_grave: bool = False


def check_report_folder(folder: UserPath) -> Path:
    """An earlier report is replaced, and nothing else."""
    writable_folder(path := absolute(folder))
    with suppress(OSError), (path / _PAGE).open("rb") as page:
        if _SIGNATURE in page.read(1000):
            return path
    for name in (_PAGE, *(f"{table}.csv" for table in _TABLES)):
        if (path / name).exists():
            raise ArgumentError(f"{path / name} exists, and is no part of an earlier audit; choose another folder")
    return path


def write_report(folder: Path, found: AuditReport, evidence: Evidence) -> Path:
    """Returns the page's path."""
    findings = {
        "leaks": list(_leaks(found, evidence)),
        "duplicates": list(_duplicates(found, evidence)),
        "wrong_labels": list(_wrong_labels(found, evidence)),
        "outliers": list(_outliers(found, evidence)),
    }
    shown = list({figure.path for each in findings.values() for finding in each for figure in finding.figures})
    sources = dict(zip(shown, ordered_map(_source, shown), strict=True))

    def name(path: Path) -> str:
        return printable(path.relative_to(evidence.folder_of(path)).as_posix())

    values = {"found": found, "evidence": evidence, "findings": findings, "sources": sources, "name": name}
    page = render("lookalike.datasets", "audit/page.html", printable=printable, **values)
    write_output(folder / _PAGE, page.lstrip().encode(errors="backslashreplace"))
    for table, rows in zip(_TABLES, _tables(found, evidence), strict=True):
        cells = ([each if isinstance(each, int | float | None) else printable(each) for each in row] for row in rows)
        write_output(folder / f"{table}.csv", b"".join(to_csv(cells)))
    return folder / _PAGE


def _tables(found: AuditReport, evidence: Evidence) -> Iterator[Sequence[Sequence[object]]]:
    class_of, conflicts = evidence.class_of, set(map(id, found.conflicts))
    files = [
        (number, file.path, class_of(file.path), file.relation, "yes" if id(group) in conflicts else "no")
        for number, group in enumerate(found.duplicates, 1)
        for file in group.files
    ]
    yield [("group", "path", "label", "relation", "in_two_classes"), *files]
    yield [("path", "copy"), *found.leaks]
    labels = [(each.path, each.label, each.suggested, round(each.score, 4)) for each in found.wrong_labels]
    yield [("path", "label", "suggested", "score"), *labels]
    yield [("path", "label"), *((path, class_of(path)) for path in found.outliers)]
    yield [("path", "reason"), *found.skipped]


def _leaks(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for path, copy in found.leaks[:_MOST_SHOWN]:
        yield _Finding(
            "", [_Figure(each, f"in {evidence.folder_of(each).name}", each == path) for each in (path, copy)]
        )


def _duplicates(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    conflicts = set(map(id, found.conflicts))
    for group in sorted(found.duplicates, key=lambda group: id(group) not in conflicts)[:_MOST_SHOWN]:
        title, is_conflict = f"{len(group.files)} files", id(group) in conflicts
        if is_conflict:
            title += f", filed under {' and '.join(sorted(set(filter(None, map(evidence.class_of, group.paths)))))}"
        files = group.files[:_MOST_IN_GROUP]
        figures = [_Figure(Path(each.key), "best copy" if each is files[0] else each.relation) for each in files]
        yield _Finding(title, figures, is_conflict)


def _wrong_labels(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for each in found.wrong_labels[:_MOST_SHOWN]:
        figures = [_Figure(each.path, f"filed under {each.label}", True)]
        for label in (each.suggested, each.label):
            figures += [_Figure(path, f"nearest in {label}") for path in evidence.nearest(each.path, _WITNESSES, label)]
        yield _Finding(f"{each.label} → {each.suggested}? {each.score:.0%}", figures)


def _outliers(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for path in found.outliers[:_MOST_SHOWN]:
        nearest = [_Figure(other, "nearest") for other in evidence.nearest(path, _WITNESSES)]
        yield _Finding("", [_Figure(path, "like no other", True), *nearest])


def _source(path: Path) -> str:
    """A file that went away during the run is no reason to lose the findings."""
    with suppress(PictureError):
        return as_data_url(decode(path, _SIDE).pixels, _SIDE)
    return ""
