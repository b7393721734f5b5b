"""CSV that a spreadsheet opens rightly."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

# Where the list separator is a semicolon, Excel also starts a new cell after one, or after a line break.
_FORMULA = re.compile(r'(^|[;\r\n])(?=[\s"]*[=+\-@])')
_ROWS_AT_ONCE = 1000


def to_csv(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """A CSV file, a part at a time: UTF-8 with a byte order mark, which Excel needs.

    Text that would be a formula gets an apostrophe before it.
    """
    remaining, encoder = iter(rows), codecs.getincrementalencoder("utf-8-sig")("backslashreplace")
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_cell, row) for row in some)
        yield encoder.encode(text.getvalue())


def _cell(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else _FORMULA.sub(r"\1'", str(value))
