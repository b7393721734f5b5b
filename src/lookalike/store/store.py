"""An index on disk: any number of readers, and one writer."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lookalike.common.text import os_reason
from lookalike.common.user_folders import make_private_folder
from lookalike.errors import ArgumentError, IndexBusyError, StoreError
from lookalike.files.walk import CATALOGUE_NAME
from lookalike.results import ProgressCallback, ignore_progress
from lookalike.store import soundness
from lookalike.store.columns import Columns
from lookalike.store.database import Database, new_catalogue
from lookalike.store.derived import DerivedFiles
from lookalike.store.errors import store_errors
from lookalike.store.locks import try_lock
from lookalike.store.matrix import RowMatrix, RowTable
from lookalike.store.migrations import MIGRATIONS
from lookalike.store.postings import Postings
from lookalike.store.records import Commit, DescriptorSet
from lookalike.store.schema import FORMAT_VERSION, TABLES
from lookalike.store.scripts import run_script
from lookalike.store.view import Edit, View

log = logging.getLogger(__name__)

_WRITER_LOCK = "writer.lock"
_PROBE_SECONDS = 0.2
"""A writer waits so long in any case, since a text search or a `delete` holds the lock for a moment."""
_CREATION_SECONDS, _ADMISSION_SECONDS = 30, 60
_MOST_FREE_SHARE = 0.3
"""Until this much of the file is free, it is left for new pictures. Vacuuming writes all the rest anew."""


def store_exists(folder: Path) -> bool:
    try:
        return (folder / CATALOGUE_NAME).exists()
    except OSError as error:
        raise StoreError(f"cannot read the index {folder}: {os_reason(error)}") from error


def create_store(folder: Path, sets: Sequence[tuple[DescriptorSet, bytes | None]]) -> None:
    """Make an empty index of these sets, each with its vocabulary, unless another process gets there first."""
    try:
        make_private_folder(folder)
        with try_lock(folder / "creation.lock", _CREATION_SECONDS) as locked:
            if not locked:
                raise IndexBusyError(f"another program is creating the index {folder}")
            if store_exists(folder):
                return
            with new_catalogue(folder) as connection:
                run_script(connection, f"{TABLES} INSERT INTO commits DEFAULT VALUES;")
                for new, vocabulary in sets:
                    Edit(connection).sets.add(new, vocabulary)
    except FileExistsError as error:
        raise StoreError(f"{folder} is a file, but an index is a folder; choose another path") from error
    except OSError as error:
        raise StoreError(f"cannot create the index {folder}: {os_reason(error)}") from error


class Store:
    def __init__(self, folder: Path, readonly: bool = False, wait: float = 0) -> None:
        self.folder, self._wait = folder, wait
        self._database, self.columns = Database(folder, readonly, wait), Columns()
        self._matrices: dict[int, RowMatrix] = {}
        self._postings: dict[int, Postings] = {}

    @property
    def writable(self) -> bool:
        return self._database.writable

    def matrix(self, of: DescriptorSet) -> RowMatrix:
        return self._matrices.get(of.id) or self._matrices.setdefault(of.id, RowMatrix(of, self._derived_files(of)))

    def table(self, view: View) -> RowTable:
        """The rows that answer searches."""
        return self.matrix(view.sets.search).table(view)

    def postings(self, of: DescriptorSet) -> Postings:
        return self._postings.get(of.id) or self._postings.setdefault(of.id, Postings(of, self._derived_files(of)))

    @contextmanager
    def read(self) -> Iterator[View]:
        with self._database.transaction() as connection:
            yield View(connection)

    @contextmanager
    def writing(self, progress: ProgressCallback = ignore_progress, *, waits: bool = True) -> Iterator[None]:
        """Be the one writer, for any number of edits. An older catalogue is migrated first."""
        self._check_writable()
        seconds = _PROBE_SECONDS + self._wait if waits else 0
        with ExitStack() as held:
            if not self._lock(held, _WRITER_LOCK, seconds):
                raise IndexBusyError(f"another writer is changing the index {self.folder}; try again when it is done")
            if self.format_version() < FORMAT_VERSION:
                self._migrate(progress)
            yield

    @contextmanager
    def admitting(self) -> Iterator[None]:
        """Be the one who checks an item and then stores it. Other edits go on meanwhile."""
        with ExitStack() as held:
            if not self._lock(held, "admission.lock", max(self._wait, _ADMISSION_SECONDS)):
                raise IndexBusyError(f"too many programs are putting items into the index {self.folder}; try again")
            yield

    def revision(self) -> int:
        with self.read() as view:
            return view.commit.number

    def back_up(self, out: Path) -> None:
        """Only the catalogue is copied. The files that are derived from it are made again when they are needed."""
        try:
            if os.path.lexists(out) and any(out.iterdir()):
                raise ArgumentError(f"{out} is not empty, and a backup replaces nothing; name a new folder")
            make_private_folder(out)
            self._database.copy_to(out)
        except OSError as error:
            raise ArgumentError(f"cannot write a backup to {out}: {os_reason(error)}") from error

    def prepare_to_edit(self) -> None:
        """For an edit that needs no writer's lock: one that adds descriptors, or changes items."""
        if self._check_writable() < FORMAT_VERSION:
            with self.writing():
                pass

    def collect_if_free(self) -> None:
        """Delete unused contents, unless a writer is at work, who may yet use them and collects them at its end."""
        with suppress(IndexBusyError), self.writing(waits=False), self.edit() as edit:
            edit.contents.collect_unused()
        self.catch_up()

    def erase_deleted(self) -> None:
        """Leave nothing of deleted rows in the catalogue's files."""
        self._database.erase_log()

    def is_free(self) -> bool:
        """Whether it can be written, and no writer is at work."""
        if not self.writable or self.format_version() < FORMAT_VERSION:
            return False
        with suppress(OSError), try_lock(self.folder / _WRITER_LOCK) as locked:
            return locked
        return False

    @contextmanager
    def edit(self, *, durable: bool = False) -> Iterator[Edit]:
        """One transaction. A `durable` one survives a power cut."""
        with self._database.transaction(write=True, durable=durable) as connection:
            changes = connection.total_changes
            yield Edit(connection)
            if connection.total_changes != changes:
                connection.execute("INSERT INTO commits DEFAULT VALUES")

    def format_version(self) -> int:
        with self.read() as view:
            return int(view.value("PRAGMA main.user_version"))

    def migrate_if_possible(self, progress: ProgressCallback) -> None:
        """Otherwise the index answers as it is."""
        if self._database.writable and self.format_version() < FORMAT_VERSION:
            try:
                with self.writing(progress, waits=False):
                    pass
            except StoreError as error:
                log.info("the index stays in its older format for now: %s", error)

    def compact(self) -> None:
        """After a run that completed: collect unused contents, and give their space back once it is worth it."""
        with self.edit() as edit:
            has_shrunk = edit.contents.collect_unused()
        self.catch_up()
        if self._remove_orphans() or has_shrunk:
            self._vacuum_if_sparse()

    def catch_up(self) -> None:
        """Bring the derived files near enough to the last commit that readers have little left to add."""
        with self.read() as view:
            for derived in self._derived(view):
                derived.catch_up(view)

    def problems(self) -> list[str]:
        """Check every value and every derived file. Damage to the latter is mended, so it is no problem."""
        with self.read() as view:
            if not (found := soundness.problems(view)):
                for derived in self._derived(view):
                    derived.files.checked(afresh=True)
                    derived.catch_up(view)
        return found

    def bytes_on_disk(self) -> int:
        total = 0
        for entry in os.scandir(self.folder):
            try:
                total += os.stat(entry).st_size
            except OSError:  # A writer may remove a derived file meanwhile.
                continue
        return total

    def close(self) -> None:
        self._database.close()
        self._unmap()

    def _lock(self, held: ExitStack, name: str, seconds: float) -> bool:
        try:
            return held.enter_context(try_lock(self.folder / name, seconds))
        except OSError as error:
            raise StoreError(f"cannot write to the index {self.folder}: {os_reason(error)}") from error

    def _check_writable(self) -> int:
        """Gives the format. An index that is gone or replaced raises here, before it could get a lock file."""
        if not self._database.writable:
            raise StoreError(f"the index {self.folder} is read-only, or its disk is full, so it cannot be changed")
        return self.format_version()

    def _remove_orphans(self) -> bool:
        """Delete the derived files of sets that have left the catalogue. True if there were any."""
        with self.read() as view:
            stems = {each.file_stem for each in view.sets.all()}
        orphans = [manifest for manifest in self.folder.glob("*.manifest") if manifest.stem not in stems]
        if orphans:
            self._unmap()
        for manifest in orphans:
            with suppress(OSError):  # Windows keeps a file that a reader has mapped; a later run removes it.
                for file in (*self.folder.glob(f"{manifest.stem}.*.part"), manifest.with_suffix(".lock"), manifest):
                    file.unlink(missing_ok=True)
        return bool(orphans)

    def _unmap(self) -> None:
        opened: list[RowMatrix | Postings] = [*self._matrices.values(), *self._postings.values()]
        for derived in opened:
            derived.close()

    def _migrate(self, progress: ProgressCallback) -> None:
        self._database.close_idle()
        with store_errors(self.folder), self._database.connection(with_views=False) as connection:
            log.info("migrating %s from format %d to %d", self.folder, connection.format_version, FORMAT_VERSION)
            connection.execute("BEGIN IMMEDIATE")
            MIGRATIONS[connection.format_version](connection, progress)
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.execute("COMMIT")
        self._vacuum_if_sparse()

    def _vacuum_if_sparse(self) -> None:
        try:
            with store_errors(self.folder), self._database.connection() as connection:
                free, pages = (View(connection).value(f"PRAGMA {name}_count") for name in ("freelist", "page"))
                if free > _MOST_FREE_SHARE * pages:
                    log.info("giving back %d%% of the catalogue", 100 * free / pages)
                    connection.execute("VACUUM")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        except StoreError as error:
            log.info("the catalogue keeps its size: %s", error)

    def _derived(self, view: View) -> list[RowMatrix | Postings]:
        matrices = [self.matrix(each) for each in view.sets.all() if each.settings.row_width]
        return [*matrices, self.postings(view.sets.keypoints)]

    def _derived_files(self, of: DescriptorSet) -> DerivedFiles:
        return DerivedFiles(self.folder, of.file_stem, self._in_history, self._database.writable)

    def _in_history(self, commit: Commit) -> bool:
        with self.read() as view:
            return bool(view.value("SELECT 1 FROM commits WHERE number = ? AND token = ?", *commit))
