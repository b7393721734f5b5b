"""Telling which format a source is in."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lookalike.common.paths import Folders, UserPath, absolute, as_path, resolved
from lookalike.datasets.formats.coco import CocoSet, seems_coco
from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.folders import FolderSet
from lookalike.datasets.formats.listed import root_of
from lookalike.datasets.formats.records import UNLISTED, DataSet, common_folder
from lookalike.datasets.formats.table import TableSet
from lookalike.datasets.formats.yolo import YoloSet, seems_yolo
from lookalike.errors import ArgumentError
from lookalike.files.archives import archive_kind
from lookalike.lookup.selection import as_several
from lookalike.results import Left

_KINDS = {".yaml": "YOLO", ".yml": "YOLO", ".json": "COCO", ".csv": "CSV", ".tsv": "CSV", ".txt": "CSV"}
_SOURCES = "a folder, a YOLO data.yaml, a COCO JSON, a CSV, or a tar or zip file"
_NUMBER_RANGE = re.compile(r"\{([0-9]{1,6})\.\.([0-9]{1,6})\}")
_DEEPEST_LISTING = 4  # As in `set.zip/set/annotations/train.json`.


@contextmanager
def open_data_set(source: Folders) -> Iterator[DataSet]:
    """Several paths are one data set, such as its shards."""
    paths = list(dict.fromkeys(path for each in as_several(source) for path in _expanded(each)))
    if len(kinds := set(map(_kind_of, paths))) != 1 or (kinds == {"YOLO"} and len(paths) > 1):
        raise ArgumentError(f"a data set is {_SOURCES}; or several of one kind, but for YOLO's")
    with ExitStack() as held:
        disk = Disk(held)
        match kinds.pop():
            case "YOLO":
                yield YoloSet(disk, paths[0].parent, paths[0])
            case "COCO":
                yield CocoSet(disk, root_of(paths), paths)
            case "CSV":
                yield TableSet(disk, root_of(paths), paths)
            case _:
                root = paths[0] if len(paths) == 1 and paths[0].is_dir() else common_folder(paths)
                yield _in_folders(disk, root, list(dict.fromkeys(file for path in paths for file in disk.below(path))))


def _in_folders(disk: Disk, root: Path, files: list[Path]) -> DataSet:
    """A listing among the files counts if it names most of the pictures."""
    near = [path for path in files if len(path.parts) - len(root.parts) <= _DEEPEST_LISTING]
    stems = {path.with_suffix("") for path in near if path.suffix.lower() not in _KINDS}
    near = [path for path in near if path.suffix.lower() in _KINDS and path.with_suffix("") not in stems]
    near += [path for path in files if path.name == "data.yaml" and path not in near]
    listed: DataSet | None = None
    if yolo := [path for path in near if seems_yolo(disk, path)]:
        listed = YoloSet(disk, root, min(yolo, key=lambda path: (len(path.parts), path.stem != "data", path)))
    elif coco := [path for path in near if seems_coco(disk, path)]:
        listed = CocoSet(disk, root, coco)
    if listed:
        pictures, named = set(filter(disk.is_picture, files)), {record.path for record in listed.records}
        if 2 * len(pictures & named) >= len(pictures):
            unread = sorted(pictures.difference(named, listed.unlisted))
            disk.problems |= dict.fromkeys(Left(path, UNLISTED) for path in unread)
            return listed
    return FolderSet(disk, root, files)


def _expanded(source: UserPath) -> list[Path]:
    """`shard-*.tar`, and WebDataset's `shard-{000..009}.tar`, stand for several files."""
    names = [text := str(absolute(source))]
    if not os.path.exists(text) and (span := _NUMBER_RANGE.search(text)):
        numbers = range(int(span[1]), int(span[2]) + 1)
        names = [f"{text[: span.start()]}{number:0{len(span[1])}}{text[span.end() :]}" for number in numbers]
    elif not os.path.exists(text):
        names = sorted(glob.glob(text)) or names
    # A listing or a shard may be a link into a cache, whose own name and folder say nothing.
    return [
        as_path(resolved(name)) if os.path.isdir(name) else as_path(resolved(Path(name).parent)) / Path(name).name
        for name in names
    ]


def _kind_of(path: Path) -> str:
    if path.is_dir() or (path.is_file() and archive_kind(path.name)):
        return "folders"
    if not (path.is_file() and path.suffix.lower() in _KINDS):
        raise ArgumentError(f"{path} is not {_SOURCES}" if path.exists() else f"{path} is not a folder or a file")
    return _KINDS[path.suffix.lower()]
