"""What COCO and CSV share: listings that name their pictures by path."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath, PureWindowsPath

from lookalike.common.lazy import lazy_property
from lookalike.datasets.formats.disk import Disk
from lookalike.datasets.formats.records import DataSet, common_folder
from lookalike.datasets.formats.split_names import is_split_name, split_in

_PICTURE_FOLDERS = "images", "", "data", "imgs", "img"


class ListedSet(DataSet):
    def __init__(self, disk: Disk, root: Path) -> None:
        super().__init__(disk, root)
        self._bases: dict[tuple[Path, str], list[Path]] = {}

    @staticmethod
    def split_of(listing: Path) -> str:
        return split_in(listing.stem) or (listing.parent.name if is_split_name(listing.parent.name) else "")

    def find(self, written: str, listing: Path, split: str) -> Path | None:
        """Beside the listing or its folder; in `images`, or in a folder that is named like it or its split."""
        if (listing, split) not in self._bases:
            names = filter(None, [listing.stem, listing.stem.rpartition("_")[2], split])
            steps = [*(f"{folder}{name}" for name in names for folder in ("", "images/")), "", *_PICTURE_FOLDERS]
            found = (self.disk.find(step, [top]) for top in listing.parents[:2] for step in steps)
            self._bases[listing, split] = list(dict.fromkeys(filter(None, found)))
        path = self.disk.find(written, self._bases[listing, split])
        return path if path and self.disk.is_file(path) else None

    def note_unlisted(self) -> None:
        listed = {record.path for record in self.records}
        beside = (path for folder in sorted({path.parent for path in listed}) for path in self.disk.beside(folder))
        self.unlisted = [path for path in beside if path not in listed and self.disk.is_picture(path)]

    def place_of(self, picture: Path) -> PurePath:
        """In the output, which is laid out like the source. What lies outside the source's folder moves in."""
        if picture.is_relative_to(self.root):
            return picture.relative_to(self.root)
        return self._outside.name / picture.relative_to(self._outside)

    def rewritten(self, written: str, picture: Path, listing: Path) -> str:
        """What the output's listing calls a picture: the same, if that works on any machine."""
        if picture.is_relative_to(self.root) and not PureWindowsPath(written).anchor and _is_its_end(written, picture):
            return written
        return PurePath(os.path.relpath(self.root / self.place_of(picture), listing.parent)).as_posix()

    @lazy_property
    def _outside(self) -> Path:
        return common_folder(record.path for record in self.records if not record.path.is_relative_to(self.root))


def root_of(listings: Sequence[Path]) -> Path:
    folder = common_folder(listings)
    return folder.parent if folder.name.casefold() == "annotations" else folder


def _is_its_end(written: str, picture: Path) -> bool:
    return any(path.as_posix().endswith(f"/{written}") for path in (picture, picture.with_suffix("")))
