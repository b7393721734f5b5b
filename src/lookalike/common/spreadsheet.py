"""CSV that a spreadsheet opens rightly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Where the list separator is a semicolon, Excel also starts a new cell after one, or after a line break.
_FORMULA = re.compile(r'(^|[;\r\n])(?=[\s"]*[=+\-@])')


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte order mark, which Excel needs. Text that would be a formula gets an apostrophe before it."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _cell(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else _FORMULA.sub(r"\1'", str(value))
