"""An audit's page, which shows each finding beside its evidence, and its CSV files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from lookalike.common.paths import UserPath, absolute
from lookalike.common.spreadsheet import to_csv
from lookalike.common.text import counted, listed, printable
from lookalike.common.threads import ordered_map
from lookalike.datasets.audit.labels import Looks
from lookalike.datasets.audit.results import AuditReport
from lookalike.datasets.formats.records import Record
from lookalike.drawing.data_urls import as_data_url
from lookalike.drawing.output import write_output
from lookalike.drawing.templates import render
from lookalike.errors import ArgumentError, PictureError
from lookalike.files.moving import writable_folder
from lookalike.media.decode import decode
from lookalike.results import DuplicateGroup

_PAGE = "audit.html"
_TABLES = {
    "duplicates": ("group", "path", "label", "relation", "in_two_classes"),
    "conflicts": ("group", "path", "split", "label"),
    "leaks": ("path", "copy"),
    "wrong_labels": ("path", "label", "suggested", "score"),
    "outliers": ("path", "label"),
    "flaws": ("path", "kind", "score"),
    "missing_pictures": ("path", "reason"),
    "unlabelled": ("path",),
    "skipped": ("path", "reason"),
}
_SIGNATURE = b'<meta name="generator" content="Lookalike">'
_MOST_SHOWN, _MOST_IN_GROUP, _WITNESSES = 60, 6, 2
_SIDE, _SIDE_WITH_BOXES = 200, 320
_BOX_COLOUR = "#ffe100"


@dataclass(frozen=True)
class Evidence:
    roots: list[Path]
    """The source's folder, and those of `against`."""
    records: Mapping[Path, Record]
    looks: Looks
    has_classes: bool

    def label_of(self, path: Path | None) -> str:
        return ", ".join(sorted(self.records[path].labels or ())) if path else ""

    def root_of(self, path: Path) -> Path | None:
        return max((each for each in self.roots if path.is_relative_to(each)), default=None)

    def split_of(self, path: Path) -> str:
        return self.records[path].split or (self.root_of(path) or path.parent).name


class _Figure(NamedTuple):
    path: Path
    caption: str
    is_subject: bool = False
    has_boxes: bool = False


class _Finding(NamedTuple):
    title: str
    figures: list[_Figure]


def check_report_folder(folder: UserPath) -> Path:
    """An earlier report is replaced, and nothing else."""
    writable_folder(path := absolute(folder))
    is_report = _SIGNATURE in _head(path / _PAGE)
    starts = {_PAGE: b"", **{f"{table}.csv": b"".join(to_csv([heads])) for table, heads in _TABLES.items()}}
    for name, start in starts.items():
        if (path / name).exists() and not (is_report and _head(path / name).startswith(start)):
            raise ArgumentError(f"{path / name} exists, and is no part of an earlier audit; choose another folder")
    return path


def write_report(folder: Path, found: AuditReport, evidence: Evidence) -> Path:
    """Returns the page's path."""
    findings = {
        "leaks": list(_leaks(found, evidence)),
        "conflicts": [_conflict(group, evidence) for group in found.conflicts[:_MOST_SHOWN]],
        "duplicates": list(map(_duplicates, found.duplicates[:_MOST_SHOWN])),
        "wrong_labels": list(_wrong_labels(found, evidence)),
        "outliers": list(_outliers(found, evidence)),
        "flaws": [_Finding("", [_Figure(Path(each.key), each.kind, True)]) for each in found.flaws[:_MOST_SHOWN]],
        "unlabelled": [_Finding("", [_Figure(path, "")]) for path in found.unlabelled[:_MOST_SHOWN]],
    }
    shown = list({figure for each in findings.values() for finding in each for figure in finding.figures})
    sources = dict(zip(shown, ordered_map(lambda figure: _source(figure, evidence), shown), strict=True))

    def name(path: Path) -> str:
        return printable(path.relative_to(root).as_posix() if (root := evidence.root_of(path)) else path)

    values = {"found": found, "evidence": evidence, "findings": findings, "sources": sources, "name": name}
    page = render("lookalike.datasets", "audit/page.html", printable=printable, most=_MOST_SHOWN, **values)
    write_output(folder / _PAGE, page.lstrip().encode(errors="backslashreplace"))
    for table, rows in _tables(found, evidence).items():
        cells = ([each if isinstance(each, int | float | None) else printable(each) for each in row] for row in rows)
        write_output(folder / f"{table}.csv", b"".join(to_csv([_TABLES[table], *cells])))
    return folder / _PAGE


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(1000)
    return b""


def _tables(found: AuditReport, evidence: Evidence) -> dict[str, Sequence[Sequence[object]]]:
    label_of, conflicts = evidence.label_of, set(map(id, found.conflicts))
    return {
        "duplicates": [
            (number, file.path, label_of(file.path), file.relation, "yes" if id(group) in conflicts else "no")
            for number, group in enumerate(found.duplicates, 1)
            for file in group.files
        ],
        "conflicts": [
            (number, path, evidence.split_of(path), label_of(path))
            for number, group in enumerate(found.conflicts, 1)
            for path in filter(None, group.paths)
        ],
        "leaks": found.leaks,
        "wrong_labels": [(each.path, each.label, each.suggested, round(each.score, 4)) for each in found.wrong_labels],
        "outliers": [(path, label_of(path)) for path in found.outliers],
        "flaws": [(each.path, each.kind, each.score) for each in found.flaws],
        "missing_pictures": found.missing_pictures,
        "unlabelled": [(path,) for path in found.unlabelled],
        "skipped": found.skipped,
    }


def _leaks(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for path, copy in found.leaks[:_MOST_SHOWN]:
        yield _Finding("", [_Figure(each, f"in {evidence.split_of(each)}", each == path) for each in (path, copy)])


def _conflict(group: DuplicateGroup, evidence: Evidence) -> _Finding:
    records = [evidence.records[path] for path in group.paths[:_MOST_IN_GROUP] if path]
    has_boxes, figures = any(record.boxes for record in records), []
    for record in records:
        labels = listed(sorted(record.labels or ())) or "no label"
        amount = f"{len(record.boxes):,} box{'es' * (len(record.boxes) != 1)}: " * bool(record.boxes)
        figures.append(_Figure(record.path, amount + labels, has_boxes=has_boxes))
    return _Finding("", figures)


def _duplicates(group: DuplicateGroup) -> _Finding:
    files = group.files[:_MOST_IN_GROUP]
    figures = [_Figure(Path(each.key), "best copy" if each is files[0] else each.relation) for each in files]
    return _Finding(counted(len(group.files), "file"), figures)


def _wrong_labels(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for each in found.wrong_labels[:_MOST_SHOWN]:
        figures = [_Figure(each.path, f"filed under {each.label}", True)]
        for label in (each.suggested, each.label):
            nearest = evidence.looks.nearest(each.path, _WITNESSES, label)
            figures += [_Figure(path, f"nearest in {label}") for path in nearest]
        yield _Finding(f"{each.label} → {each.suggested}? {each.score:.0%}", figures)


def _outliers(found: AuditReport, evidence: Evidence) -> Iterator[_Finding]:
    for path in found.outliers[:_MOST_SHOWN]:
        nearest = [_Figure(other, "nearest") for other in evidence.looks.nearest(path, _WITNESSES)]
        yield _Finding("", [_Figure(path, "like no other", True), *nearest])


def _source(figure: _Figure, evidence: Evidence) -> str:
    """A file that went away during the run is no reason to lose the findings."""
    side = _SIDE_WITH_BOXES if figure.has_boxes else _SIDE
    with suppress(PictureError):
        (image := Image.fromarray(decode(figure.path, side).pixels)).thumbnail((side, side))
        draw = ImageDraw.Draw(image)
        for box in evidence.records[figure.path].boxes if figure.has_boxes else ():
            left, top, right, bottom = np.sort(np.reshape(box[1:], (2, 2)) * image.size, axis=0).ravel().tolist()
            draw.rectangle((left, top, right, bottom), outline=_BOX_COLOUR, width=2)
            draw.text((left + 4, top + 2), printable(box.label), _BOX_COLOUR, stroke_width=1, stroke_fill="black")
        return as_data_url(np.asarray(image), side)
    return ""
