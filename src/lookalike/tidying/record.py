"""The record of what `tidy` moved. It is written ahead of each move, so that a kill can be cleared up after."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from lookalike.common.paths import as_directory, enclosing
from lookalike.errors import IndexBusyError
from lookalike.files import moving
from lookalike.store.decisions import decisions_file, open_decisions, tidied_places
from lookalike.store.locks import try_lock

_LEAVING, _AWAY, _RETURNING = "leaving", "away", "returning"
_RUNNING, _DONE, _UNDONE = "running", "done", "undone"


class Moved(NamedTuple):
    id: int
    root: bytes
    source: bytes
    target: bytes
    new_place: bytes
    hash: bytes
    state: str


class Run(NamedTuple):
    """One tidy."""

    id: int
    target: bytes
    was_undone: bool = False
    """Then what is still away could not be put back."""
    started: float | None = None


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Two runs that keep different copies could move both."""
    with open_decisions(write=True), try_lock(decisions_file().with_name("tidy.lock")) as locked:
        if not locked:
            raise IndexBusyError("another `tidy`, `merge` or `undo` is running; try again when it is done")
        yield


@contextmanager
def open_record(*, write: bool = True) -> Iterator["Record"]:
    with one_at_a_time() if write else nullcontext(), open_decisions(write=write) as connection:
        record = Record(connection)
        if write:
            record.clear_up()
        yield record


class Record:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql, self._places = connection.execute, set[bytes]()

    def clear_up(self) -> None:
        """After a run that was killed."""
        for move in self._moves("state != ?", _AWAY):
            self._settle(move)
        self._places = tidied_places()

    def begin(self, target: bytes) -> Run:
        """A run that was cut off is carried on, so that one `undo` puts back all of it."""
        last = self._sql("SELECT id, target, state FROM tidies ORDER BY id DESC").fetchone()
        if last and last[1:] == (target, _RUNNING):
            return Run(last[0], target)
        statement = "INSERT INTO tidies (target, started) VALUES (?, ?)"
        return Run(self._sql(statement, [target, time.time()]).lastrowid or 0, target)

    def end(self, tidy: Run, *, undone: bool = False) -> None:
        self._sql("UPDATE tidies SET state = ? WHERE id = ?", [_UNDONE if undone else _DONE, tidy.id])

    def tidies(self) -> list[Run]:
        """Those with a file that is still away, the latest first."""
        unfinished = "SELECT tidy_id FROM moves UNION SELECT tidy_id FROM sidecars"
        statement = f"SELECT id, target, state = ?, started FROM tidies WHERE id IN ({unfinished}) ORDER BY id DESC"
        return [Run(*row) for row in self._sql(statement, [_UNDONE])]

    def moves(self, tidy: Run) -> list[Moved]:
        return self._moves("tidy_id = ?", tidy.id)

    def note_sidecar(self, tidy: Run, source: bytes, path: bytes, digest: bytes) -> None:
        self._sql("INSERT INTO sidecars VALUES (?, ?, ?, ?)", [tidy.id, source, path, digest])

    def needless_sidecars(self, tidy: Run) -> list[tuple[bytes, bytes]]:
        """The paths and hashes of those whose copies are all at home."""
        away = "source IN (SELECT source FROM moves WHERE tidy_id = :tidy)"
        statement = f"SELECT path, hash FROM sidecars WHERE tidy_id = :tidy GROUP BY path, hash HAVING NOT max({away})"
        return self._sql(statement, {"tidy": tidy.id}).fetchall()

    def forget_sidecar(self, tidy: Run, path: bytes) -> None:
        self._sql("DELETE FROM sidecars WHERE tidy_id = ? AND path = ?", [tidy.id, path])

    def move_away(self, tidy: Run, root: bytes, source: bytes, target: bytes, digest: bytes) -> Moved:
        """Raises `OSError`, with the file where it was."""
        if os.path.lexists(target):
            raise FileExistsError("its new place has been taken")
        place = self._new_place(tidy.target, target)
        values = tidy.id, root, source, target, place, digest, _LEAVING
        move_id = self._sql("INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0
        self._places.add(place)
        try:
            moving.move(source, target, digest)
        except OSError:
            self._set(move_id, None if os.path.lexists(source) else _LEAVING)
            raise
        self._set(move_id, _AWAY)
        return Moved(move_id, root, source, target, place, digest, _AWAY)

    def move_back(self, move: Moved, digest: bytes) -> None:
        """Raises `OSError`, with the file where it was. It may have been edited meanwhile, and `digest` is its own."""
        self._sql("UPDATE moves SET state = ?, hash = ? WHERE id = ?", [_RETURNING, digest, move.id])
        try:
            moving.move(move.target, move.source, digest)
        except OSError:
            self._set(move.id, _AWAY if os.path.lexists(move.target) else _RETURNING)
            raise
        self._set(move.id, None)

    def _settle(self, move: Moved) -> None:
        is_leaving = move.state == _LEAVING
        ends = (move.source, move.target) if is_leaving else (move.target, move.source)
        if (has_arrived := moving.settle(*ends, move.hash)) is not None:  # Otherwise a drive may be unplugged.
            self._set(move.id, _AWAY if has_arrived == is_leaving else None)

    def _set(self, move_id: int, state: str | None) -> None:
        """None for a file that is at home."""
        if state:
            self._sql("UPDATE moves SET state = ? WHERE id = ?", [state, move_id])
        else:
            self._sql("DELETE FROM moves WHERE id = ?", [move_id])

    def _moves(self, condition: str, value: object) -> list[Moved]:
        statement = f"SELECT id, root, source, target, new_place, hash, state FROM moves WHERE {condition} ORDER BY id"
        return [Moved(*row) for row in self._sql(statement, [value])]

    def _new_place(self, folder: bytes, target: bytes) -> bytes:
        """A folder in which the user has files of their own must not be hidden from an index."""
        below = [os.path.normpath(each) for each in enclosing(target) if each.startswith(as_directory(folder))]
        is_ours = (
            each for each in reversed(below) if each in self._places or not os.path.isdir(each) or not os.listdir(each)
        )
        return next(is_ours, target)
