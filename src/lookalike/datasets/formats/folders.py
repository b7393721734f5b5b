"""Folders of classes, folders of splits, WebDataset shards and zip files. An archive counts as a folder."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

from lookalike.common.paths import Scope, as_path
from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.records import DataSet, File, Record
from lookalike.datasets.formats.split_names import PARTS, is_split_name, split_in, with_split
from lookalike.datasets.formats.writing import FreeNames
from lookalike.files.archives import archive_kind, archive_stem
from lookalike.files.companions import Companions
from lookalike.files.formats import is_video
from lookalike.results import Left

_UNLABELLED = frozenset(["unlabeled", "unlabelled"])
_NO_CLASS_IF_ALONE = _UNLABELLED | {"data", "image", "images", "img", "imgs", "jpegimages", "unknown"}
_LABEL_KEYS = "cls", "label", "class", "category"

Steps = tuple[str, ...]


class FolderSet(DataSet):
    def __init__(self, disk: Disk, root: Path, files: list[Path]) -> None:
        super().__init__(disk, root)
        self._files, pictures = files, list(filter(disk.is_picture, files))
        owners = _owners(root, files, set(pictures))
        companions = defaultdict(list)
        for path, its_owners in owners.items():
            for owner in its_owners:
                companions[owner].append(path)
        pictures = [path for path in pictures if path not in owners]
        place = cache(_Layout({self._steps(path) for path in pictures}).place)
        for path in pictures:
            (split, labels), own = place(self._steps(path)), tuple(companions.get(path, ()))
            self.records.append(Record(path, split, self._stated_labels(own) or labels, companions=own))
        label_kinds, rest = {(path.parent, path.suffix) for path in owners}, []
        for path in sorted(set(files).difference(pictures, owners)):
            if path.suffix == ".cls" or (path.parent, path.suffix) in label_kinds:
                self.missing.append(Left(path, "no picture has its name"))
            else:
                rest.append(path)
        self._notes = self.pass_over(rest)

    def files_of(self, kept: Sequence[Record]) -> Iterator[File]:
        wanted = {*self._notes, *(path for record in kept for path in (record.path, *record.companions))}
        return ((path.relative_to(self.root), path) for path in self._files if path in wanted)

    def files_in_parts(self, parts: Mapping[Record, str]) -> Iterator[File]:
        names = FreeNames()
        for record, part in parts.items():
            yield from names.claim(
                [(self._moved(path, record.split, part), path) for path in (record.path, *record.companions)]
            )
        for path in self._notes:
            is_packed = any(map(archive_kind, self._steps(path)))
            yield from names.claim(
                [(self._moved(path, "", PARTS[0]) if is_packed else path.relative_to(self.root), path)]
            )

    def _steps(self, path: Path) -> Steps:
        return path.parts[len(self.root.parts) : -1]

    def _moved(self, path: Path, split: str, part: str) -> PurePath:
        steps = list(self._steps(path))
        with suppress(ValueError):
            steps.remove(split)
        return PurePath(part, *(with_split(step, part) if archive_kind(step) else step for step in steps), path.name)

    def _stated_labels(self, companions: Sequence[Path]) -> frozenset[str] | None:
        """As WebDataset keeps them: in a `.cls` file, or in a `.json` file."""
        for path in sorted(companions, key=lambda path: path.suffix):
            if path.suffix == ".cls":
                return frozenset(self.disk.read(path).decode("utf-8-sig", "replace").strip().splitlines())
            with suppress(ValueError, TypeError, RecursionError):
                facts = json.loads(self.disk.read(path)) if path.suffix == ".json" else {}
                if stated := [facts[key] for key in _LABEL_KEYS if key in facts]:
                    return frozenset(map(str, stated[0] if isinstance(stated[0], list) else stated[:1]))
        return None


class _Layout:
    """Which folders are splits and which are classes, given all that hold pictures."""

    def __init__(self, folders: set[Steps]) -> None:
        self._with_pictures, self._subfolders = folders, defaultdict[Steps, set[str]](set)
        for steps in folders:
            for depth, step in enumerate(steps):
                if not archive_kind(step):
                    self._subfolders[steps[:depth]].add(step)

    def place(self, steps: Steps) -> tuple[str, frozenset[str] | None]:
        """The split and the class of the pictures in a folder."""
        split, archive, label = "", "", ""
        for depth, step in enumerate(steps):
            siblings = self._subfolders[steps[:depth]]
            is_wrapper = len(siblings) == 1 and not split and steps[: depth + 1] not in self._with_pictures
            no_classes = _NO_CLASS_IF_ALONE if len(siblings) == 1 else _UNLABELLED
            if archive_kind(step):
                archive = archive_stem(step)
            elif not split and sum(map(is_split_name, siblings)) >= min(2, len(siblings)):
                split = step
            elif not (label or is_wrapper or step == archive or step.casefold() in no_classes):
                label = step
        return split or split_in(archive), frozenset([label]) if label else None


def _owners(root: Path, files: list[Path], pictures: set[Path]) -> dict[Path, list[Path]]:
    """For each label, caption or mask, the pictures that it belongs to. A video could hide a leak, so it is none."""
    found, companions = _in_samples(files, pictures), Companions(Scope.of([os.fsencode(root)]))
    may_be_masks = cache(lambda folder: companions.may_hold_masks(os.fsencode(folder)))
    for path in files:
        if path not in found and not is_video(path):
            if path in pictures:
                owners = filter(None, [companions.owner_of(os.fsencode(path))] if may_be_masks(path.parent) else [])
            else:
                owners = filter(None, companions.owners(os.fsencode(path)))
            if known := [owner for owner in map(as_path, owners) if owner in pictures and owner not in found]:
                found[path] = known
    return found


def _in_samples(files: list[Path], pictures: set[Path]) -> dict[Path, list[Path]]:
    """In a shard, the files that share a name up to its first dot are one sample, as `7.jpg` and `7.depth.png` are."""
    samples = defaultdict(list)
    is_in_shard = cache(lambda folder: any(archive_kind(step) not in (None, "zip") for step in folder.parts))
    for path in files:
        if is_in_shard(path.parent) and not is_video(path):
            samples[path.parent, path.name.partition(".")[0]].append(path)

    def fields(sample: list[Path]) -> frozenset[str]:
        return frozenset(path.name.partition(".")[2] for path in sample if path in pictures)

    counts, found = Counter(filter(None, map(fields, samples.values()))), dict[Path, list[Path]]()
    half = max(1, counts.total() / 2)
    for sample in samples.values():
        own = fields(sample)
        # `cat.1.jpg` and `cat.2.jpg` are two pictures, and not one with its mask.
        is_usual = counts[own] > half and not any(map(str.isdigit, "".join(own)))
        if len(own) == 1 or (own and is_usual):
            main = min(pictures.intersection(sample), key=lambda path: (path.suffix == ".png", len(path.name), path))
            found |= {path: [main] for path in sample if path != main}
    return found
