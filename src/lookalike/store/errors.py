"""SQLite's errors in the user's words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lookalike.errors import IndexBusyError, StoreError
from lookalike.store.records import DamagedValueError

_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damaged(folder: Path, detail: object) -> StoreError:
    return StoreError(
        f"the index {folder} is damaged ({detail}) and was left as it is; restore it, or move it away and index again"
    )


def cannot_write(error: sqlite3.Error) -> bool:
    return _code(error) in _CANNOT_WRITE


@contextmanager
def store_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise IndexBusyError(f"another program holds the index {folder}; try again when it is done") from error
        if cannot_write(error):
            raise StoreError(
                f"cannot use the index {folder}: {error}; check that its disk has space and is writable"
            ) from error
        if _code(error) in _DAMAGE or isinstance(error, DamagedValueError):
            raise damaged(folder, error) from error
        raise StoreError(f"SQLite refused a request to the index {folder}: {error}") from error


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
