"""Connections to the catalogue."""

import os
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from lookalike.common.paths import identity
from lookalike.common.text import os_reason
from lookalike.errors import StoreError
from lookalike.files.walk import CATALOGUE_NAME
from lookalike.store.errors import cannot_write, damaged, store_errors
from lookalike.store.migrations import VIEWS
from lookalike.store.schema import APPLICATION_ID, FORMAT_VERSION

_BUSY_SECONDS, _MOST_BUSY_SECONDS = 10, 10**6  # SQLite counts milliseconds in 32 bits.
_LOG_LIMIT_BYTES = 2**25
_ERASURE_SECONDS = 0.1


class _Connection(sqlite3.Connection):
    format_version = FORMAT_VERSION
    file: tuple[int, int] | None = None
    """Which file it opened. No other can get that identity while it is open."""


class Database:
    """Lends connections to any thread. Where nothing can be written, it still opens for reading."""

    def __init__(self, folder: Path, readonly: bool, wait: float) -> None:
        self.folder, self._patience = folder, min(max(wait, _BUSY_SECONDS), _MOST_BUSY_SECONDS)
        self._idle: list[_Connection] = []
        self._closed = False
        self._identity: str | None = None
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        self._file, self._erasure_note = folder / CATALOGUE_NAME, os.fsencode(folder / "erase-log")
        self.writable = not readonly and os.access(folder, os.W_OK) and os.access(self._file, os.W_OK)
        self._mode = "mode=rw" if self.writable else "mode=ro"
        with _lending:
            _databases.add(self)
        try:
            with store_errors(folder):
                try:
                    self._try_connection()
                except sqlite3.OperationalError as error:
                    if not cannot_write(error):
                        raise
                    self._do_without_shared_memory()
                    self._try_connection()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """An older catalogue is read through views, and written as it is."""
        with store_errors(self.folder):
            while True:
                with self.connection() as connection:
                    if write:  # With a log, NORMAL can lose the last commits to a power cut, but never the index.
                        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    is_current = _format_of(connection) == connection.format_version
                    if is_current:
                        yield connection
                    connection.execute("COMMIT")
                    if is_current and durable:  # So that a copy of the catalogue's file alone has this too.
                        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                    if is_current:
                        break
                    connection.file = None  # Another program has migrated the catalogue.
        if self.writable and os.access(self._erasure_note, os.F_OK):
            self._try_to_erase_log(0)

    def copy_to(self, folder: Path) -> None:
        """As of one commit, whatever others write meanwhile. It appears whole or not at all."""
        draft = folder / f"{CATALOGUE_NAME}.new"
        draft.touch(exist_ok=False)
        try:
            with self.transaction() as source, store_errors(folder), closing(_open(file_uri(draft, "mode=rw"))) as copy:
                source.backup(copy)
            draft.rename(folder / CATALOGUE_NAME)
        finally:
            draft.unlink(missing_ok=True)

    def erase_log(self) -> None:
        """Deleted rows stay in the log until it is truncated, which a reader of an older state prevents.

        Then a thread keeps trying, and a note makes other programs try too, in case this one ends first.
        """

        def keep_trying() -> None:
            while not self._closed and not self._try_to_erase_log(0):
                time.sleep(_ERASURE_SECONDS)

        if not self._try_to_erase_log(_ERASURE_SECONDS):
            threading.Thread(target=keep_trying, daemon=True).start()

    @contextmanager
    def connection(self, *, with_views: bool = True) -> Iterator[_Connection]:
        if self._closed:
            raise StoreError(f"the index {self.folder} is closed")
        with _lending:
            if self._file in _in_use_at_fork:
                raise StoreError(
                    f"the index {self.folder} was in use when this process was forked, which SQLite does not survive; "
                    "start the process with `spawn`, or fork between calls"
                )
            _in_use[self._file] += 1
            connection = self._idle.pop() if self._idle and with_views else None
        is_reusable = False
        try:
            if connection and connection.file != identity(self._file):
                connection.close()
                connection = None
            connection = connection or self._connect(with_views)
            yield connection
            # An immutable connection would never notice that the file's owner has changed it.
            is_reusable = with_views and connection.file is not None and self._mode != "immutable=1"
        finally:
            if connection and not is_reusable:
                connection.close()  # This also rolls back, and ends statements that a traceback keeps alive.
            with _lending:
                _in_use[self._file] -= 1
                if connection and is_reusable:
                    self._idle.append(connection)
            if self._closed:
                self.close_idle()

    def close_idle(self) -> None:
        with _lending:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        self._closed = True
        self.close_idle()
        if self._copy:
            self._copy.cleanup()

    def _try_to_erase_log(self, patience: float) -> bool:
        """False if it is worth another try."""
        with suppress(OSError, sqlite3.Error, StoreError), self.connection(with_views=False) as connection:
            with suppress(FileNotFoundError):
                os.unlink(self._erasure_note)
            connection.execute(f"PRAGMA busy_timeout = {round(1000 * patience)}")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                open(self._erasure_note, "ab").close()
                return False
        return True

    def _try_connection(self) -> None:
        with self.connection():
            pass

    def _connect(self, with_views: bool) -> _Connection:
        file = identity(self._file)
        if not os.path.exists(self._file):
            raise StoreError(f"the index {self.folder} was deleted, or its drive unplugged, while it was open")
        connection = _open(file_uri(self._file, self._mode), self._patience)
        try:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"PRAGMA journal_size_limit = {_LOG_LIMIT_BYTES}")
            connection.file, connection.format_version = file, _format_of(connection)
            self._check(connection)
            if with_views and connection.format_version < FORMAT_VERSION:
                connection.executescript(f"PRAGMA temp_store = MEMORY; {VIEWS[connection.format_version]}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _check(self, connection: _Connection) -> None:
        version = connection.format_version
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID or version < 1:
            raise damaged(self.folder, "it is not a Lookalike catalogue")
        if version > FORMAT_VERSION:
            raise StoreError(f"the index {self.folder} is from a newer release (format {version}); upgrade Lookalike")
        # Format 1 has no identity. Its migration takes this one, so that the index stays the same to those who read it.
        found = "SELECT value FROM settings WHERE name = 'identity' UNION ALL SELECT token FROM commits LIMIT 1"
        (name,) = connection.execute(found).fetchone() or [""]
        if name != (self._identity or name):
            raise StoreError(f"the index {self.folder} was replaced by another while it was open; open it again")
        self._identity = name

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


def file_uri(path: os.PathLike[str], query: str) -> str:
    """SQLite refuses a host in a URI, so the server of a UNC path goes after the empty one."""
    text = quote(os.fsencode(path).replace(os.fsencode(os.sep), b"/"), safe="/:")
    return f"file://{'' if text.startswith('/') else '/'}{text}?{query}"


@contextmanager
def new_catalogue(folder: Path) -> Iterator[sqlite3.Connection]:
    """A catalogue to fill, which appears in `folder` whole or not at all."""
    draft, target = folder / f"{CATALOGUE_NAME}.new", folder / CATALOGUE_NAME
    # SQLite would play a log that a deleted catalogue left behind into the new one.
    for leftover in (draft, f"{draft}-journal", f"{target}-wal", f"{target}-shm"):
        Path(leftover).unlink(missing_ok=True)
    with store_errors(folder), closing(_open(file_uri(draft, "mode=rwc"))) as connection:
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}"
        )
        yield connection
        connection.execute("COMMIT")
        connection.execute("PRAGMA journal_mode = WAL")
    draft.replace(target)


def _open(uri: str, patience: float = _BUSY_SECONDS) -> _Connection:
    connection = sqlite3.connect(
        uri, timeout=patience, isolation_level=None, check_same_thread=False, factory=_Connection, uri=True
    )
    connection.create_function("crc32", 1, lambda data: zlib.crc32(data) if isinstance(data, bytes) else -1)
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA main.user_version").fetchone()[0])


# A child believes that it holds the locks of every connection that crosses a fork, and then loses commits. So idle
# ones are closed first, and each side connects anew. One that is in use cannot be closed.
_lending = threading.RLock()
_databases: weakref.WeakSet[Database] = weakref.WeakSet()
_in_use: Counter[Path] = Counter()
_in_use_at_fork: set[Path] = set()


def _before_fork() -> None:
    _lending.acquire()
    for database in _databases:
        database.close_idle()


def _in_child() -> None:
    global _lending
    _lending = threading.RLock()
    _in_use_at_fork.update(+_in_use)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=lambda: _lending.release(), after_in_child=_in_child)
