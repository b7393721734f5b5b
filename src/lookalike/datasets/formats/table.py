"""A CSV file with a row for each picture: its path, and perhaps its label and its split."""

import csv
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.listed import ListedSet
from lookalike.datasets.formats.records import File, Record
from lookalike.datasets.formats.split_names import is_split_name
from lookalike.errors import ArgumentError
from lookalike.files.formats import is_picture_name
from lookalike.results import Left

Row = list[str]

# Each in the order of preference, without spaces and underscores.
_PATH_HEADS = (
    "path",
    "filepath",
    "imagepath",
    "imgpath",
    "filename",
    "file",
    "image",
    "img",
    "imagename",
    "imageid",
    "id",
)
_LABEL_HEADS = "label", "labels", "class", "classname", "category", "target", "classid", "labelid", "tags"
_SPLIT_HEADS = "split", "subset", "partition", "set", "dataset"
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, eq=False)
class _Table:
    listing: Path
    separator: str
    header: Row | None
    width: int
    path: int
    label: int | None
    split: int | None


class TableSet(ListedSet):
    def __init__(self, disk: Disk, root: Path, listings: Sequence[Path]) -> None:
        super().__init__(disk, root)
        self._tables: list[_Table] = []
        self._rows: dict[Record, list[tuple[_Table, Row]]] = {}
        found = defaultdict(list)
        for listing in listings:
            table, rows = _read(disk.text(listing), listing)
            self._tables.append(table)
            for line, row in rows:
                split = (row[table.split].strip() if table.split is not None else "") or self.split_of(listing)
                if path := self.find(written := row[table.path].strip(), listing, split):
                    found[path, split.casefold()].append((table, row))
                else:
                    self.missing.append(
                        Left(listing.parent / written, f"{listing.name}, line {line:,}, names it, but it was not found")
                    )
        for (path, split), own in found.items():  # Several rows may each give one label, or one box.
            labels = frozenset(row[table.label].strip() for table, row in own if table.label is not None) - {""}
            self.records.append(record := Record(path, split, labels or None))
            self._rows[record] = list({(table, *row): (table, row) for table, row in own}.values())
        self.note_unlisted()

    def files_of(self, kept: Sequence[Record]) -> Iterator[File]:
        return self.files_in_parts(dict.fromkeys(kept, ""))

    def files_in_parts(self, parts: Mapping[Record, str]) -> Iterator[File]:
        """A part goes into the column `split`, and no picture moves."""
        lines = {table: list[Row]() for table in self._tables}
        for record, part in parts.items():
            yield self.place_of(record.path), record.path
            for table, (*row,) in self._rows[record]:
                row[table.path] = self.rewritten(row[table.path].strip(), record.path, table.listing)
                if part:
                    at = table.width if table.split is None else table.split
                    row[at : at + 1] = [part]
                lines[table].append(row)
        has_parts = any(parts.values())
        for table, rows in lines.items():
            header = table.header and [*table.header, *["split"] * (has_parts and table.split is None)]
            csv.writer(text := io.StringIO(), delimiter=table.separator).writerows([header, *rows] if header else rows)
            yield table.listing.relative_to(self.root), text.getvalue().encode()


def _read(text: str, listing: Path) -> tuple[_Table, list[tuple[int, Row]]]:
    """The rows come with their line numbers."""
    stated = re.match(r"(?i)sep=(.)\r?$", first_line := text.lstrip().partition("\n")[0])  # Excel's own way.
    separator = stated[1] if stated else max(_SEPARATORS, key=re.sub(r'"[^"]*"', "", first_line).count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))][bool(stated) :]
    except csv.Error as error:
        raise ArgumentError(f"{listing}, line {reader.line_num:,}: {error}") from None
    header = None if not rows or any(map(_names_picture, rows[0][1])) else rows.pop(0)[1]
    if not rows:
        raise ArgumentError(f"{listing} has no rows")
    width = len(header or rows[0][1])
    for line, row in rows:
        if any(map(str.strip, row[width:])):
            raise ArgumentError(f"{listing}, line {line:,}: it has {len(row)} cells, and the first line has {width}")
        row[:] = [*row, *[""] * width][:width]
    table = _Table(listing, separator, header, width, *_columns(listing, header or [], rows[0][1]))
    if line := next((line for line, row in rows if not row[table.path].strip()), 0):
        raise ArgumentError(f"{listing}, line {line:,}: it names no picture")
    return table, rows


def _columns(listing: Path, header: Row, first: Row) -> tuple[int, int | None, int | None]:
    """Of the path, the label and the split. Where the header does not say, the first row shows."""
    heads = [re.sub(r"[\W_]", "", cell).casefold() for cell in header]

    def headed(names: Sequence[str]) -> list[int]:
        return [heads.index(name) for name in names if name in heads]

    with_pictures = [at for at, cell in enumerate(first) if _names_picture(cell)]
    paths = [at for at in headed(_PATH_HEADS) if at in with_pictures] or with_pictures or headed(_PATH_HEADS)
    if not paths:
        raise ArgumentError(f"{listing}, line 1: no column has pictures' paths; give one the heading `path`")
    others = [at for at in range(len(first)) if at != paths[0]]
    splits = headed(_SPLIT_HEADS) if header else [at for at in others[1:] if is_split_name(first[at].strip())]
    others = [at for at in others if at not in splits]
    labels = headed(_LABEL_HEADS) or (others if len(others) == 1 and others[0] not in headed(_PATH_HEADS) else [])
    return paths[0], next(iter(labels), None), next(iter(splits), None)


def _names_picture(cell: str) -> bool:
    return is_picture_name(os.fsencode(cell.strip()))
