"""Connections to the catalogue, and SQLite's errors in the user's words."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lookalike.errors import IndexBusyError, StoreError
from lookalike.common.text import os_reason
from lookalike.media.walk import CATALOGUE_NAME
from lookalike.store.schema import APPLICATION_ID, FORMAT_VERSION

_BUSY_SECONDS = 10
_LOG_LIMIT_BYTES = 2**25
_CANNOT_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)


def damaged(folder: Path, detail: object) -> StoreError:
    return StoreError(
        f"the index {folder} is damaged ({detail}) and was left as it is; restore it, or move it away and index again"
    )


@contextmanager
def store_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise IndexBusyError(f"another program holds the index {folder}; try again when it is done") from error
        if _code(error) in _CANNOT_WRITE:
            raise StoreError(
                f"cannot use the index {folder}: {error}; check that its disk has space and is writable"
            ) from error
        raise damaged(folder, error) from error


class Database:
    """Lends connections to any thread. Where nothing can be written, it still opens for reading."""

    def __init__(self, folder: Path, readonly: bool) -> None:
        self.folder = folder
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        self._file = folder / CATALOGUE_NAME
        self.writable = not readonly and os.access(folder, os.W_OK) and os.access(self._file, os.W_OK)
        self._mode = "mode=rw" if self.writable else "mode=ro"
        try:
            with store_errors(folder):
                try:
                    self._check_format()
                except sqlite3.OperationalError as error:
                    if _code(error) not in _CANNOT_WRITE:
                        raise
                    self._do_without_shared_memory()
                    self._check_format()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with store_errors(self.folder), self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError(f"the index {self.folder} is closed")
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            yield connection
        except BaseException:
            connection.close()  # This also rolls back, and ends statements that a traceback keeps alive.
            raise
        # An immutable connection would never notice that the file's owner has changed it.
        if self._closed or self._mode == "immutable=1":
            connection.close()
        else:
            self._idle.append(connection)

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()
        if self._copy:
            self._copy.cleanup()

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self._file.as_uri()}?{self._mode}"
        connection = sqlite3.connect(
            uri, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            # With a write-ahead log, NORMAL can lose the last commits to a power cut, but never the index.
            connection.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = {_LOG_LIMIT_BYTES}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_format(self) -> None:
        with self.connection() as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise damaged(self.folder, "it is not a Lookalike catalogue")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise StoreError(f"the index {self.folder} is from a newer release (format {version}); upgrade Lookalike")

    def _do_without_shared_memory(self) -> None:
        """SQLite needs a writable side file even to read. Immutable mode needs none, but ignores the log."""
        self.writable = False
        log = Path(f"{self._file}-wal")
        if not (log.is_file() and log.stat().st_size):
            self._mode = "immutable=1"
            return
        try:
            self._copy = tempfile.TemporaryDirectory(prefix="lookalike-")
            for file in (self._file, log):
                shutil.copyfile(file, Path(self._copy.name, file.name))
        except OSError as error:
            raise StoreError(f"cannot read the index {self.folder}: {os_reason(error)}") from error
        self._file, self._mode = Path(self._copy.name, CATALOGUE_NAME), "mode=rw"


@contextmanager
def new_catalogue(folder: Path) -> Iterator[sqlite3.Connection]:
    """A catalogue to fill, which appears in `folder` whole or not at all."""
    draft, target = folder / f"{CATALOGUE_NAME}.new", folder / CATALOGUE_NAME
    # SQLite would play a log that a deleted catalogue left behind into the new one.
    for leftover in (draft, f"{draft}-journal", f"{target}-wal", f"{target}-shm"):
        Path(leftover).unlink(missing_ok=True)
    with store_errors(folder), closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        yield connection
        connection.execute("PRAGMA journal_mode = WAL")
    draft.replace(target)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
