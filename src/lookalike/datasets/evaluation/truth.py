"""Reading a researcher's own ground truth: for each query, the pictures that are relevant and those to ignore."""

import csv
import io
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from lookalike.common.paths import UserPath, absolute
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError

Truth = dict[Path, tuple[set[Path], set[Path]]]

_COLUMNS = "query", "relevant", "ignore"


class _Row(NamedTuple):
    line: int | None
    """None in JSON."""
    query: str
    relevant: Sequence[str]
    ignore: Sequence[str]


def read_truth(file: UserPath, root: Path, pictures: Sequence[Path]) -> Truth:
    """Paths start from `root` or from the file's own folder. Only a query may lie outside `pictures`."""
    path = absolute(file)
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise ArgumentError(f"cannot read {path}: {os_reason(error)}") from error
    except UnicodeError as error:
        raise ArgumentError(f"{path} is not in UTF-8; save it as that, or in a spreadsheet as 'CSV UTF-8'") from error
    known, starts = {_normal(each): each for each in pictures}, (root, path.parent.resolve())

    def find(name: str, row: _Row, *, may_lie_outside: bool = False) -> Path:
        choices = [start / each for each in (name, name.strip().replace("\\", "/")) for start in starts]
        choices += [Path(os.path.realpath(each.parent), each.name) for each in choices if "\0" not in name]
        found = [known[key] for key in map(_normal, choices) if key in known]
        found += [Path(os.path.normpath(each)) for each in choices if may_lie_outside and os.path.isfile(each)]
        if not found:
            raise ArgumentError(f"{path}, line {row.line or _line_of(name, text)}: {name!r} is no picture in {root}")
        return found[0]

    truth: Truth = {}
    found: dict[str, Path] = {}
    for row in _json_rows(path, text) if text.lstrip().startswith(("{", "[")) else _csv_rows(path, text):
        sets = truth.setdefault(find(row.query, row, may_lie_outside=True), (set(), set()))
        for names, paths in zip((row.relevant, row.ignore), sets, strict=True):
            paths.update(found.get(name) or found.setdefault(name, find(name, row)) for name in names)
    if not any(relevant for relevant, _ in truth.values()):
        raise ArgumentError(f"{path} gives no query with a relevant picture")
    return truth


def _json_rows(path: Path, text: str) -> Iterator[_Row]:
    try:
        for query in json.loads(text)["queries"]:
            named: dict[str, list[str]] = {column: [] for column in _COLUMNS}
            for key, value in query.items():
                if key == "path":
                    continue
                column = _known_column(key, path)
                if not isinstance(value, list | None):
                    raise TypeError
                named[column] += value or []
            names = query["path"], *named["relevant"], *named["ignore"]
            if "relevant" not in map(_column_of, query) or not all(isinstance(name, str) for name in names):
                raise TypeError
            yield _Row(None, query["path"], named["relevant"], named["ignore"])
    except json.JSONDecodeError as error:
        raise ArgumentError(f"{path}, line {error.lineno}: it is not JSON ({error.msg})") from error
    except (AttributeError, KeyError, TypeError) as error:
        shape = '{"queries": [{"path": "a.jpg", "relevant": ["b.jpg"], "ignore": []}]}'
        raise ArgumentError(f"{path} must have the shape {shape}") from error


def _csv_rows(path: Path, text: str) -> Iterator[_Row]:
    """What stands above a header is a title. Without a header, the columns are in the order of `_COLUMNS`."""
    try:
        tables = [_table(text, delimiter) for delimiter in "\t;,"]
    except csv.Error as error:
        raise ArgumentError(f"{path} is not a CSV file: {error}") from error
    rows = max(tables, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))
    columns: Sequence[str | None] = _COLUMNS
    for number, (_, cells) in enumerate(rows):
        if {"query", "relevant"} <= set(map(_column_of, cells)):
            columns = [_known_column(cell, path) if cell else None for cell in cells]
            rows = [row for row in rows[number + 1 :] if row[1] != cells]
            break
    for line, cells in rows:
        named = defaultdict[str | None, list[str]](list)
        for column, cell in zip_longest(columns, cells):
            named[column] += [cell] if cell else []
        if named[None]:
            raise ArgumentError(f"{path}, line {line}: {named[None][0]!r} is in a column that has no title")
        if len(named["query"]) != 1 or not (named["relevant"] or named["ignore"]):
            raise ArgumentError(f"{path}, line {line}: a row needs a query, and then a relevant path")
        yield _Row(line, named["query"][0], named["relevant"], named["ignore"])


def _table(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cells)]


def _column_of(title: str) -> str | None:
    """Which of `_COLUMNS` it is, also as in "Query path" or "relevant2"."""
    title = "" if "." in title else title.casefold().replace("junk", "ignore")
    return next((name for name in _COLUMNS if title.startswith(name)), None)


def _known_column(title: str, path: Path) -> str:
    if not (column := _column_of(title)):
        raise ArgumentError(f"{path} has {title!r}, which is not read; call it `relevant` or `ignore`, or take it out")
    return column


def _normal(path: Path) -> str:
    return unicodedata.normalize("NFC", os.path.normcase(os.path.normpath(path)))


def _line_of(name: str, text: str) -> int:
    places = (text.find(json.dumps(name, ensure_ascii=escaped)) for escaped in (True, False))
    return 1 + text.count("\n", 0, max(0, *places))
