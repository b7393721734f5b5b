"""Bringing the dates that sidecars give into line with the disk. A sidecar is read only when its stamp has changed."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lookalike.files.sidecar_names import SidecarNames
from lookalike.files.stamps import current_stamp
from lookalike.media.metadata.facts import SidecarDates
from lookalike.results import Progress, ProgressCallback
from lookalike.store.store import Store


def sync_sidecars(store: Store, directories: list[bytes], progress: ProgressCallback) -> None:
    for number, directory in enumerate(directories, 1):
        with store.read() as view:
            files = view.files.sidecar_checksums(directory)
        if changes := list(_changes(directory, files)):
            with store.edit() as edit:
                for change in changes:
                    edit.files.set_sidecars(*change)
            progress(Progress("reading sidecars", number, len(directories)))


def _changes(
    directory: bytes, files: Iterable[tuple[int, bytes, int | None]]
) -> Iterator[tuple[int, int | None, SidecarDates]]:
    """A file that is offline keeps its dates, and so does one whose sidecar cannot be read now."""
    from lookalike.media.metadata.sidecars import sidecar_dates

    try:
        present = set(os.listdir(directory))
    except OSError:
        return
    names = SidecarNames(present)
    for entry_id, name, known in files:
        stamps = {directory + each: current_stamp(directory + each) for each in names.of(name)}
        checksum = zlib.crc32(repr(stamps).encode()) if stamps else None
        if checksum != known and name in present and all(stamps.values()):
            with suppress(OSError):
                yield entry_id, checksum, sidecar_dates(filter(os.path.isfile, stamps))
