"""Questions about all pictures at once: their rows, and their nearest others."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Folders, UserPath, path_order
from lookalike.common.text import os_reason
from lookalike.drawing.output import check_output
from lookalike.errors import ArgumentError
from lookalike.filters import Filter
from lookalike.methods.blocks import take_rows
from lookalike.methods.protocol import Method, Positions, Rows
from lookalike.results import Progress, ProgressCallback
from lookalike.search.by_example import checked_top
from lookalike.search.scope import select
from lookalike.store.matrix import RowTable
from lookalike.store.opening import OpenIndex
from lookalike.store.records import parsed

_MOST_NEIGHBOURS = 1000
_ROWS_AT_ONCE = 4096
_SIGNATURE = b"Exported by Lookalike"


@dataclass(frozen=True)
class Listing:
    """The files, sorted by path, and then the items, sorted by key."""

    keys: list[str]
    files: int
    method: Method[Any]
    table: RowTable
    positions: Positions

    @classmethod
    def read(cls, index: OpenIndex, within: Folders | None, where: Filter | None) -> Self:
        keys, ids = list[str](), list[int]()
        with index.store.read() as view:
            selection, method = select(view, within, where), index.method(view.search_set)
            table = index.store.table(view)
            for path, picture_id in sorted(view.paths(selection.scope), key=lambda row: path_order(row[0])):
                keys.append(os.fsdecode(path))
                ids.append(picture_id)
            files, conditions = len(keys), selection.conditions
            for key, picture_id, attributes in () if selection.scope else view.item_keys():
                if not conditions or conditions.admit_attributes(parsed(dict, attributes or "{}")):
                    keys.append(key.decode())
                    ids.append(picture_id)
            positions, allowed = table.positions(np.array(ids, np.int64)), selection.allowed(index.store, view, table)
        is_kept = positions >= 0  # Another process may have collected a content since.
        if allowed is not None:
            is_kept[is_kept] = allowed[positions[is_kept]]
        is_kept[:files] &= not (conditions and conditions.attributes)
        keys = [key for key, kept in zip(keys, is_kept, strict=True) if kept]
        return cls(keys, int(is_kept[:files].sum()), method, table, positions[is_kept])

    def rows(self, part: slice) -> Rows:
        return take_rows(self.table.blocks, self.positions[part])


def descriptors(index: OpenIndex) -> tuple[list[Path], NDArray[np.float32]]:
    listing = Listing.read(index, None, None)
    return list(map(Path, listing.keys[: listing.files])), listing.method.as_floats(listing.rows(slice(listing.files)))


def neighbours(
    index: OpenIndex, top: int, within: Folders | None, where: Filter | None, progress: ProgressCallback
) -> tuple[list[str], NDArray[np.int32], NDArray[np.float32]]:
    from lookalike.methods.neighbours import nearest_others

    if (top := checked_top(top)) > _MOST_NEIGHBOURS:
        raise ArgumentError(f"a picture can have at most {_MOST_NEIGHBOURS:,} neighbours, not {top:,}")
    listing = Listing.read(index, within, where)
    count = len(listing.keys)
    progress(Progress("comparing", 0, count))
    graph = nearest_others(
        listing.method, listing.rows, count, top, lambda n: progress(Progress("comparing", n, count))
    )
    return listing.keys, *graph


def export(index: OpenIndex, out: UserPath, within: Folders | None, where: Filter | None) -> int:
    target = check_output(out)
    if target.suffix.lower() != ".npz":
        raise ArgumentError(f"an export is in NumPy's format, so its name must end in .npz, and {target.name} does not")
    if os.path.lexists(target) and not _is_ours(target):
        raise ArgumentError(f"{target} exists, and Lookalike did not export it; choose another name")
    listing, draft = Listing.read(index, within, where), target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with zipfile.ZipFile(draft, "x") as archive:
            _write_arrays(archive, listing)
        draft.replace(target)
    except OSError as error:
        raise ArgumentError(f"cannot write {target}: {os_reason(error)}") from error
    finally:
        draft.unlink(missing_ok=True)
    return len(listing.keys)


def _write_arrays(archive: zipfile.ZipFile, listing: Listing) -> None:
    """As `numpy.savez` does, but without all the floats in memory."""
    archive.comment, keys = _SIGNATURE, listing.keys
    for name, texts in ("keys", keys), ("paths", keys[: listing.files] + [""] * (len(keys) - listing.files)):
        with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
            np.lib.format.write_array(file, np.array(texts, str))
    with archive.open("descriptors.npy", "w", force_zip64=True) as file:
        shape = len(keys), listing.method.as_floats(listing.rows(slice(0))).shape[1]
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for start in range(0, len(keys), _ROWS_AT_ONCE):
            rows = listing.rows(slice(start, start + _ROWS_AT_ONCE))
            file.write(listing.method.as_floats(rows).astype("<f4").tobytes())


def _is_ours(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _SIGNATURE
    except (OSError, zipfile.BadZipFile):
        return False
