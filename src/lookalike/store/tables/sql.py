"""Running statements, and the joins that several tables need."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np

from lookalike.common.paths import Scope, path_past
from lookalike.ranking.rows import Ids

# CROSS makes SQLite take the tables in this order.
BY_DIRECTORY = "directories CROSS JOIN entries ON directories.id = directory_id"
WITH_PICTURES = "CROSS JOIN pictures ON pictures.content_id = entries.content_id"
WITH_ANY_DIRECTORY = "LEFT JOIN directories ON directories.id = directory_id"
BY_PICTURE = f"pictures CROSS JOIN entries ON entries.content_id = pictures.content_id {WITH_ANY_DIRECTORY}"
BY_CONTENT = "contents CROSS JOIN pictures ON content_id = contents.id"
IN_RANGE = "path >= ? AND path < ?"
EVERY_PATH = b"", b"\xff"


def ranges(scope: Scope | None) -> list[tuple[bytes, bytes]]:
    """The first path in each directory and the first one past it. SQL has too little room for them all at once."""
    if scope is None:
        return [EVERY_PATH]
    return [(directory, path_past(directory)) for directory in scope.directories]


class Sql:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def sql(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    def value(self, statement: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.sql(statement, *parameters).fetchone()
        return row and row[0]

    def ids(self, statement: str, *parameters: object) -> Ids:
        """The numbers that a query gives, passed as one text: fetching them row by row takes five times as long."""
        text = self.value(f"WITH found (id) AS ({statement}) SELECT group_concat(id) FROM found", *parameters)
        return np.fromstring(text or "", np.int64, sep=",")

    def _over(self, scope: Scope | None, statement: str) -> Iterator[Any]:
        """The rows of a statement that takes a range of paths."""
        for each in ranges(scope):
            yield from self.sql(statement, *each)

    def _insert(self, target: str, *values: object) -> int:
        new_id = self.sql(f"INSERT INTO {target}", *values).lastrowid
        assert new_id is not None
        return new_id
