"""Reading a file of descriptors that were made elsewhere."""

import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import absolute
from lookalike.common.text import os_reason
from lookalike.datasets.evaluation.describing import Described
from lookalike.datasets.evaluation.labelled import LabelledFolder, name_within
from lookalike.datasets.evaluation.metrics import Floats, Metric
from lookalike.errors import ArgumentError, PictureError
from lookalike.media.decode import decode


@dataclass(frozen=True)
class DescriptorFile:
    path: Path
    metric: Metric
    rows: Floats
    row_of_name: dict[str, int]

    def described(self, folder: LabelledFolder) -> Described:
        rows = self.rows[[self.row_of_name[name] for name in folder.names]]
        return Described(self.metric, rows, np.arange(len(rows)))


def read_descriptors(file: str | os.PathLike[str], metric: Metric, folder: LabelledFolder) -> DescriptorFile:
    """The file's `paths` and `descriptors`, checked to hold a finite row for every readable picture in `folder`."""
    path = absolute(file)
    paths, descriptors = _arrays(path)
    if paths.ndim != 1 or paths.dtype.kind not in "US":
        raise ArgumentError(f"in {path}, `paths` must be a list of strings")
    if descriptors.ndim != 2 or descriptors.dtype.kind not in "fiub" or not descriptors.size:
        raise ArgumentError(f"in {path}, `descriptors` must be a matrix of numbers, with one row per path")
    if len(paths) != len(descriptors):
        raise ArgumentError(f"{path} has {len(paths)} paths but {len(descriptors)} rows of descriptors")
    asked = set(folder.names)
    own = {place: name for place, path in enumerate(paths.tolist()) if (name := _name_among(asked, folder.root, path))}
    names, descriptors = list(own.values()), descriptors[list(own)]
    if not (finite := np.isfinite(descriptors).all(axis=1)).all():
        raise ArgumentError(f"in {path}, the descriptor of {names[finite.argmin()]} holds NaN or infinity")
    row_of_name = {name: row for row, name in enumerate(names)}
    if len(row_of_name) < len(names):
        raise ArgumentError(f"{path} lists {Counter(names).most_common(1)[0][0]} more than once")
    for picture, name in zip(folder.paths, folder.names, strict=True):
        if name not in row_of_name and _is_readable(picture):
            raise ArgumentError(
                f"{path} has no descriptor for {name}; its paths must be absolute, or relative to {folder.root}"
            )
    for name in sorted(row_of_name.keys() - folder.names):
        if not os.path.lexists(folder.root / name):
            raise ArgumentError(f"{path} lists {name}, which is not in {folder.root}")
    return DescriptorFile(path, metric, metric.prepare(descriptors), row_of_name)


def _name_among(asked: Set[str], root: Path, path: str | bytes) -> str | None:
    """None for what an export holds besides: items, and the files of other folders."""
    name = name_within(root, PurePath(os.path.normpath(root / os.fsdecode(path))))
    return name if path and (name in asked or not PurePath(name).is_absolute()) else None


def _arrays(path: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            return np.asarray(arrays["paths"]), np.asarray(arrays["descriptors"])
    except OSError as error:
        raise ArgumentError(f"cannot read the descriptors {path}: {os_reason(error)}") from error
    except KeyError as error:
        raise ArgumentError(f"{path} must hold two arrays, named `paths` and `descriptors`") from error
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise ArgumentError(
            f"{path} is not an .npz file of plain arrays; pickled objects are never loaded, so save strings and "
            "numbers with numpy.savez"
        ) from error


def _is_readable(path: Path) -> bool:
    try:
        decode(path)
    except PictureError:
        return False
    return True
