"""YOLO's layout, as Ultralytics describes it: a `data.yaml`, and a text file of boxes for each picture."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

import yaml

from lookalike.common.text import one_line
from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.records import Box, DataSet, File, Record, common_folder
from lookalike.datasets.formats.split_names import PARTS
from lookalike.datasets.formats.writing import FreeNames
from lookalike.errors import ArgumentError
from lookalike.results import Left

_SPLITS = *PARTS, "valid", "validation"
_ROUNDING = 0.01
_KEYS = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(names|nc|train|val)\s*:")


def seems_yolo(disk: Disk, path: Path) -> bool:
    keys = set(_KEYS.findall(disk.read(path))) if path.suffix.lower() in (".yaml", ".yml") else set()
    return bool(keys & {b"names", b"nc"} and keys & {b"train", b"val"})


class YoloSet(DataSet):
    def __init__(self, disk: Disk, root: Path, listing: Path) -> None:
        super().__init__(disk, root)
        self._listing, self._settings = listing, _settings_in(disk, listing)
        names = self._settings.get("names") or {}
        self._classes = dict(enumerate(names)) if isinstance(names, list) else names
        self._names: dict[Record, PurePath] = {}
        label_folders = set()
        for split in _SPLITS:
            pictures = list(dict.fromkeys(self._pictures_of(split)))
            top = common_folder(pictures) if pictures else root
            for path in pictures:
                self.records.append(record := self._record(path, split))
                self._names[record] = _below_images(path.relative_to(top))
                label_folders.add(_label_file(path).parent)
        used = {path for record in self.records for path in record.companions}
        for path in (path for folder in sorted(label_folders) for path in disk.beside(folder)):
            if (
                path.suffix == ".txt"
                and path not in used
                and path.name != "classes.txt"
                and not self._has_picture(path)
            ):
                self.missing.append(Left(path, "no picture has its name"))

    def files_of(self, kept: Sequence[Record]) -> Iterator[File]:
        return self.files_in_parts({record: record.split for record in kept})

    def files_in_parts(self, parts: Mapping[Record, str]) -> Iterator[File]:
        listing, names = self._listing.relative_to(self.root), FreeNames()
        for record, part in parts.items():
            name = PurePath(part, self._names[record])
            labels = [(listing.parent / "labels" / name.with_suffix(".txt"), path) for path in record.companions]
            yield from names.claim([(listing.parent / "images" / name, record.path), *labels])
        # Without `path`, Ultralytics starts from the file's own folder, so the data set can be moved.
        folders = {part: f"images/{part}" for part in _SPLITS if part in parts.values()}
        rest = {key: value for key, value in self._settings.items() if key not in ("path", "download", *_SPLITS)}
        yield listing, yaml.safe_dump(folders | rest, sort_keys=False, allow_unicode=True).encode()

    def _pictures_of(self, split: str) -> Iterator[Path]:
        disk, here, entries = self.disk, self._listing.parent, self._settings.get(split) or []
        # A `path` is often that of another machine, and Roboflow starts each entry with a `../` too many.
        bases = [*filter(None, [disk.find(str(self._settings.get("path") or "."), [here])]), here]
        for entry in map(str, entries if isinstance(entries, list) else [entries]):
            near = re.sub(r"^(\.\.[/\\])+", "", entry)
            if not (found := disk.find(near, bases) or disk.find(entry, bases)):
                self._lacks(split, entry)
            elif not disk.is_file(found):
                files = disk.below(found)
                self.pass_over(
                    each for each in files if not disk.is_picture(each) and each.suffix not in (".txt", ".npy")
                )
                yield from filter(disk.is_picture, files)
            else:
                yield from self._listed_in(found, bases)

    def _lacks(self, split: str, entry: str) -> None:
        """Many published files name a test set that was never released."""
        if split != "test":
            raise ArgumentError(f"{self._listing}: `{split}` is {entry}, which does not exist")
        self.disk.problems[Left(self._listing, f"`test` is {entry}, which does not exist")] = None

    def _listed_in(self, listing: Path, bases: list[Path]) -> Iterator[Path]:
        for number, line in enumerate(map(str.strip, self.disk.text(listing).splitlines()), 1):
            if line and (path := self.disk.find(line, [listing.parent, *bases])):
                yield path
            elif line:
                self.missing.append(
                    Left(listing.parent / line, f"{listing.name}, line {number:,}, names it, but it was not found")
                )

    def _has_picture(self, label_file: Path) -> bool:
        """One that a list of paths leaves out."""
        return bool(self.disk.find(label_file.stem, [_swapped(label_file, "labels", "images").parent]))

    def _record(self, path: Path, split: str) -> Record:
        if not self.disk.is_file(label_file := _label_file(path)):
            return Record(path, split, None)
        boxes, lines = [], self.disk.read(label_file).decode("utf-8-sig", "replace").splitlines()
        for number, line in enumerate(lines, 1):
            try:
                boxes += [self._box(line.split())] if line.strip() else []
            except ValueError as error:
                self.disk.problems[Left(label_file, fault := f"line {number:,}: {error}")] = None
                return Record(path, split, None, companions=(label_file,), fault=f"{label_file.name}, {fault}")
        return Record(path, split, frozenset(box.label for box in boxes), tuple(boxes), (label_file,))

    def _box(self, fields: list[str]) -> Box:
        """A polygon counts as the box around it."""
        try:
            kind, *numbers = map(float, fields)
            x, y, width, height = numbers[:4]
        except ValueError:
            raise ValueError("it must be a class and four numbers, with spaces between them") from None
        if not kind.is_integer() or kind < 0 or (self._classes and kind not in self._classes):
            raise ValueError(f"{self._listing.name} has no class {fields[0]:.20}")
        is_polygon = len(numbers) > 4 and len(numbers) % 2 == 0 and "kpt_shape" not in self._settings
        if not all(-_ROUNDING <= each <= 1 + _ROUNDING for each in (numbers if is_polygon else numbers[:4])):
            raise ValueError("its numbers must be shares of the picture's size, from 0 to 1")
        xs = numbers[::2] if is_polygon else [x - width / 2, x + width / 2]
        ys = numbers[1::2] if is_polygon else [y - height / 2, y + height / 2]
        return Box(str(self._classes.get(int(kind), int(kind))), min(xs), min(ys), max(xs), max(ys))


def _settings_in(disk: Disk, listing: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(disk.text(listing))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ArgumentError(f"{listing}, line {line:,}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ArgumentError(f"{listing} is not YAML: {one_line(error)}") from None
    if not (isinstance(settings, dict) and any(map(settings.get, _SPLITS))):
        raise ArgumentError(f"{listing} is no YOLO data set: it has neither `train` nor `val`")
    for key in ("path", "names", *_SPLITS):
        value = settings.get(key)
        entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        is_one_name = key == "names" and not isinstance(value, dict | list | None)
        if is_one_name or any(isinstance(each, dict | list) for each in entries):
            raise ArgumentError(f"{listing}: `{key}` must be a plain list of names")
    return settings


def _label_file(picture: Path) -> Path:
    return _swapped(picture, "images", "labels").with_suffix(".txt")


def _swapped(path: Path, old: str, new: str) -> Path:
    """With another name for the last folder that has this one."""
    places = [at for at, step in enumerate(path.parts[:-1]) if step == old]
    return Path(*path.parts[: places[-1]], new, *path.parts[places[-1] + 1 :]) if places else path


def _below_images(name: PurePath) -> PurePath:
    """A further folder of that name would send Ultralytics to other labels."""
    return PurePath(*(step for step in name.parts if step != "images"))
