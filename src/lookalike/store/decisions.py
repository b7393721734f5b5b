"""What a person decided. No picture can tell it again, so it is kept in their data folder and in no index."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing, contextmanager
from pathlib import Path

from lookalike.common.text import os_reason
from lookalike.common.user_folders import data_folder, make_private_folder
from lookalike.errors import StoreError
from lookalike.files.stamps import current_stamp
from lookalike.store.scripts import run_script

KeptApart = Mapping[bytes, Set[bytes]]
"""For the hash of a content, those that it must not share a group with."""

_BUSY_SECONDS = 30
_VERSION_1 = """
CREATE TABLE apart (first BLOB, second BLOB, PRIMARY KEY (first, second)) WITHOUT ROWID;

CREATE TABLE tidies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, target BLOB NOT NULL, state TEXT NOT NULL DEFAULT 'running'
);
-- A row is written before its file moves. The root is the added folder that the file came from. The new place is the
-- outermost folder that holds nothing but tidied files, or else the target itself; no index takes it.
CREATE TABLE moves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tidy_id INTEGER NOT NULL,
    root BLOB NOT NULL,
    source BLOB NOT NULL,
    target BLOB NOT NULL,
    new_place BLOB NOT NULL,
    hash BLOB NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX moves_by_place ON moves (new_place);
"""
_VERSION_2 = """
ALTER TABLE tidies ADD COLUMN started REAL;
-- The XMP files that a tidy wrote, once for each moved file whose annotations they hold. Written ahead, like a move.
CREATE TABLE sidecars (tidy_id INTEGER NOT NULL, source BLOB NOT NULL, path BLOB NOT NULL, hash BLOB NOT NULL);
-- The inode and the modification time let a mark follow its file to another name.
CREATE TABLE marks (
    hash BLOB, path BLOB, inode TEXT NOT NULL, modified INTEGER NOT NULL, decision TEXT NOT NULL,
    PRIMARY KEY (hash, path)
);
"""
_STEPS = _VERSION_1, _VERSION_2

_own_writes = 0


def decisions_file() -> Path:
    return data_folder() / "decisions.sqlite"


def decisions_revision() -> int:
    """The file's time may stay the same over two decisions, so this process also counts its own.

    The file is not opened for its change counter: closing it would drop the locks that SQLite holds in this process.
    """
    return hash((_own_writes, current_stamp(os.fsencode(decisions_file())) or 0))


@contextmanager
def open_decisions(*, write: bool) -> Iterator[sqlite3.Connection]:
    """Each statement is durable by itself. Reading creates no file, and changes none."""
    global _own_writes
    path = decisions_file()
    try:
        if write:
            make_private_folder(path.parent)
    except OSError as error:
        raise StoreError(f"cannot create {path.parent}: {os_reason(error)}") from error
    name = path if write or os.path.exists(path) else ":memory:"
    try:
        with closing(sqlite3.connect(name, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            if (version := _version_of(connection)) > len(_STEPS):
                raise StoreError(f"{path} is from a newer release of Lookalike; upgrade to use it")
            if write or version == len(_STEPS):
                yield _migrated(connection)
                return
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
                connection.backup(copy)
                yield _migrated(copy)
    except sqlite3.DatabaseError as error:
        raise StoreError(f"cannot use {path}, the record of what you marked, kept apart and tidied: {error}") from error
    finally:
        _own_writes += write


def _version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrated(connection: sqlite3.Connection) -> sqlite3.Connection:
    if _version_of(connection) < len(_STEPS):
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            run_script(connection, "".join(_STEPS[_version_of(connection) :]) + f"PRAGMA user_version = {len(_STEPS)};")
    return connection


def kept_apart() -> KeptApart:
    apart = defaultdict(set)
    with open_decisions(write=False) as connection:
        for first, second in connection.execute("SELECT first, second FROM apart"):
            apart[first].add(second)
            apart[second].add(first)
    return dict(apart)


def set_apart(pairs: Iterable[tuple[bytes, bytes]], *, apart: bool) -> None:
    statement = "REPLACE INTO apart VALUES (?, ?)" if apart else "DELETE FROM apart WHERE first = ? AND second = ?"
    with open_decisions(write=True) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.executemany(statement, map(sorted, pairs))


def tidied_places() -> set[bytes]:
    """Files and folders that hold what `tidy` moved. One that no longer does may be put to other use."""
    with open_decisions(write=False) as connection:
        places = [place for (place,) in connection.execute("SELECT DISTINCT new_place FROM moves")]
        statement = "SELECT target FROM moves WHERE new_place = ?"
        return {
            place
            for place in filter(os.path.lexists, places)
            if any(os.path.lexists(target) for (target,) in connection.execute(statement, [place]))
        }
