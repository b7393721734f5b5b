"""An index on disk: any number of readers, and one writer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lookalike.errors import IndexBusyError, StoreError
from lookalike.common.text import os_reason
from lookalike.media.walk import CATALOGUE_NAME
from lookalike.store.database import Database, damaged, new_catalogue, store_errors
from lookalike.store.derived import Shelf
from lookalike.store.edit import Edit
from lookalike.store.locks import try_lock
from lookalike.store.matrix import RowMatrix
from lookalike.store.postings import Postings
from lookalike.store.records import Commit, Settings
from lookalike.store.schema import SCHEMA
from lookalike.store.view import View

_CREATION_SECONDS = 30


def store_exists(folder: Path) -> bool:
    try:
        return (folder / CATALOGUE_NAME).exists()
    except OSError as error:
        raise StoreError(f"cannot read the index {folder}: {os_reason(error)}") from error


def create_store(folder: Path, settings: Settings, vocabulary: bytes | None) -> None:
    """Make an empty index, unless another process gets there first."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with try_lock(folder / "creation.lock", _CREATION_SECONDS) as locked:
            if not locked:
                raise IndexBusyError(f"another program is creating the index {folder}")
            if store_exists(folder):
                return
            with new_catalogue(folder) as connection:
                connection.executescript(SCHEMA + "BEGIN;")
                Edit(connection).put_settings(settings)
                if vocabulary:
                    connection.execute("INSERT INTO vocabulary VALUES (?)", [vocabulary])
                connection.execute("COMMIT")
    except FileExistsError as error:
        raise StoreError(f"{folder} is a file, but an index is a folder; choose another path") from error
    except OSError as error:
        raise StoreError(f"cannot create the index {folder}: {os_reason(error)}") from error


class Store:
    def __init__(self, folder: Path, readonly: bool = False) -> None:
        self.folder = folder
        self._database = Database(folder, readonly)
        self._shelves: list[Shelf] = []
        try:
            with self.read() as view:
                self.settings = view.settings()
                """As they were at opening. Only those for keypoints, and the model's name, can change."""
        except BaseException as error:
            self._database.close()
            if isinstance(error, TypeError):
                raise damaged(folder, "its settings are incomplete") from error
            raise
        self.rows = RowMatrix(self._shelf("rows"), self.settings)
        self.postings = Postings(self._shelf("postings"))

    @contextmanager
    def read(self) -> Iterator[View]:
        with self._database.transaction() as connection:
            yield View(connection)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the one writer, for any number of edits."""
        if not self._database.writable:
            raise StoreError(f"the index {self.folder} is read-only, or its disk is full, so it cannot be changed")
        with ExitStack() as held:
            try:
                locked = held.enter_context(try_lock(self.folder / "writer.lock"))
            except OSError as error:
                raise StoreError(f"cannot write to the index {self.folder}: {os_reason(error)}") from error
            if not locked:
                raise IndexBusyError(f"another writer is changing the index {self.folder}; try again when it is done")
            yield

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """One transaction of the writer's."""
        with self._database.transaction(write=True) as connection:
            changes = connection.total_changes
            yield Edit(connection)
            if connection.total_changes != changes:
                connection.execute("INSERT INTO commits DEFAULT VALUES")

    def tidy(self) -> None:
        """After a run that completed: collect unused contents, and give their space back once it is worth it."""
        with self.edit() as edit:
            has_shrunk = edit.collect_unused()
        if has_shrunk:
            with store_errors(self.folder), self._database.connection() as connection:
                connection.executescript("PRAGMA incremental_vacuum")
        self.catch_up()

    def catch_up(self) -> None:
        """Bring the derived files near enough to the last commit that readers have little left to add."""
        with self.read() as view:
            self.rows.catch_up(view)
            self.postings.catch_up(view)

    def problems(self) -> list[str]:
        """Check every page and every derived file. Damage to the latter is mended, so it is no problem."""
        with self.read() as view:
            found = [line for (line,) in view.sql("PRAGMA quick_check(5)") if line != "ok"]
            row_bytes = self.rows.row_bytes
            if not found and view.value("SELECT 1 FROM contents WHERE length(row) != ?", row_bytes):
                found.append("some rows have the wrong size")
            if not found and view.value("SELECT 1 FROM files WHERE content_id NOT IN (SELECT id FROM contents)"):
                found.append("some files have no descriptor")
        if not found:
            for shelf in self._shelves:
                shelf.discard_if_damaged()
            self.catch_up()
        return found

    def close(self) -> None:
        self._database.close()
        self.rows.close()
        self.postings.close()
        for shelf in self._shelves:
            shelf.close()

    def _shelf(self, name: str) -> Shelf:
        self._shelves.append(Shelf(self.folder, name, self._in_history, self._database.writable))
        return self._shelves[-1]

    def _in_history(self, commit: Commit) -> bool:
        with self.read() as view:
            return bool(view.value("SELECT 1 FROM commits WHERE number = ? AND token = ?", *commit))
