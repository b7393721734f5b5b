"""Questions about all pictures at once: their rows, and their nearest others."""

import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Folders, UserPath
from lookalike.common.text import os_reason
from lookalike.drawing.output import check_output
from lookalike.errors import ArgumentError
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.listing import Listing
from lookalike.lookup.selection import checked_top
from lookalike.methods.protocol import Method
from lookalike.ranking.rows import Rows, Scores
from lookalike.results import Progress, ProgressCallback

_MOST_NEIGHBOURS = 1000
_ROWS_AT_ONCE = 4096
_SIGNATURE = b"Exported by Lookalike"


def descriptors(index: OpenIndex) -> tuple[list[Path], NDArray[np.float32]]:
    listing = Listing.read(index, None, None)
    return list(map(Path, listing.keys[: listing.files])), listing.method.as_floats(listing.rows(slice(listing.files)))


def neighbours(
    index: OpenIndex, top: int, within: Folders | None, where: Filter | None, progress: ProgressCallback
) -> tuple[list[str], NDArray[np.int32], NDArray[np.float32]]:
    if (top := checked_top(top)) > _MOST_NEIGHBOURS:
        raise ArgumentError(f"a picture can have at most {_MOST_NEIGHBOURS:,} neighbours, not {top:,}")
    listing = Listing.read(index, within, where)
    count = len(listing.keys)
    progress(Progress("comparing", 0, count))
    graph = nearest_others(
        listing.method, listing.rows, count, top, lambda n: progress(Progress("comparing", n, count))
    )
    return listing.keys, *graph


def nearest_others(
    method: Method[Any], rows_at: Callable[[slice], Rows], count: int, top: int, report: Callable[[int], object]
) -> tuple[NDArray[np.int32], Scores]:
    """Best first, and among equals the earlier. Where there are too few others, the place is -1 and the score NaN."""
    from lookalike.methods.cosine import CosineMethod
    from lookalike.ranking.neighbours import nearest_by_cosine, nearest_by_score

    if isinstance(method, CosineMethod):
        places, scores = nearest_by_cosine(
            lambda part: method.as_floats(rows_at(part)), count, method.row_width, top, report
        )
    else:
        rows, weights = rows_at(slice(None)), method.default_weights
        places, scores = nearest_by_score(
            lambda row: method.score(method.combine(row, weights), rows), rows, top, report
        )
    scores[places < 0] = np.nan
    return places, scores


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
