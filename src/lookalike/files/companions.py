"""The files that belong to a picture: its sidecars, a Live Photo's video, its labels, a listing that names it."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lookalike.common.paths import SEPARATOR, Scope, as_directory, enclosing, split
from lookalike.files.archives import folder_at
from lookalike.files.companion_names import Key, companion_keys, picture_keys
from lookalike.files.formats import is_picture_name, is_video_name, lacks_extension
from lookalike.files.listings import may_be_listing, names_in
from lookalike.files.moving import digest_of, is_unfinished
from lookalike.files.sidecar_names import SidecarNames
from lookalike.files.walk import is_clutter, may_be_picture

_LEVELS = 3
"""How many folders up a parallel folder or a listing is looked for."""
_FOLDER_NAME = rb"(?i)([a-z\d]*[._ -])?(%s)([_ -]?(train|val|test|\d+))*"
_MASK_WORDS = rb"annotations?|labels?|masks?|segmentation[a-z]*|gt(fine|coarse)?|depth"
_MASK_WORD = re.compile(_MASK_WORDS, re.IGNORECASE)
_MASKS = re.compile(_FOLDER_NAME % _MASK_WORDS)
_ANNOTATIONS = re.compile(_FOLDER_NAME % (_MASK_WORDS + rb"|meta(data)?|imagesets|splits|sidecars?"))
_FINDER_TAGS = re.compile(rb"kMDItemUserTags|kMDItemFinderComment")


class Companion(NamedTuple):
    path: bytes
    entry: bytes = b""
    """For a listing, the picture's path as seen from there."""

    @property
    def kind(self) -> str:
        if self.entry:
            return "an entry in a listing"
        return "a Live Photo's video" if is_video_name(self.path) else "a companion file"


@dataclass
class _Folder:
    subfolders: set[bytes] = field(default_factory=set)
    pictures: set[bytes] = field(default_factory=set)
    others: list[bytes] = field(default_factory=list)
    by_key: dict[Key, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    """The names of the pictures and videos."""
    error: OSError | None = None


class Companions:
    """Each folder is listed, and each companion read, only once.

    Outside `libraries`, a parallel folder counts only if it is named as one of annotations.
    """

    def __init__(self, libraries: Scope | None = None) -> None:
        self._libraries = libraries or ()
        self._folder, self.digest = cache(_read_folder), cache(digest_of)
        self._sidecar_names = cache(lambda directory: SidecarNames(self._folder(directory).others))
        self._beside, self._parallel = cache(self._index_beside), cache(self._index_parallel)
        self._listings, self._names_in = cache(self._find_listings), cache(names_in)
        self._parallel_folders, self._loose = cache(self._find_parallel_folders), cache(self._index_loose)
        self._owning_folders = cache(self._find_owning_folders)

    def of(self, picture: bytes) -> list[Companion]:
        """Of a picture or a video. Raises `OSError` if its folder cannot be listed."""
        directory, name = split(picture)
        keys, found = picture_keys(name), self.beside(picture)
        if not (name in self._folder(directory).pictures or is_video_name(name)):
            return []
        found += sorted({path for key in keys for path in self._parallel(directory).get(key, ())} - {picture})
        listings = (each for each in self._listings(directory).get(name.lower(), ()) if each not in found)
        return [*map(Companion, found), *(Companion(each, os.path.relpath(picture, each)) for each in listings)]

    def beside(self, picture: bytes) -> list[bytes]:
        """Its companions in its own folder."""
        directory, name = split(picture)
        if error := self._folder(directory).error:
            raise error
        return [directory + each for each in self._beside(directory).get(name, ())]

    def sidecars(self, picture: bytes) -> list[bytes]:
        """Those of its companions that surely describe it, and that can be understood."""
        directory, name = split(picture)
        paths = (directory + each for each in self._sidecar_names(directory).of(name))
        return [path for path in paths if not is_unfinished(path)]

    def match(self, companion: Companion, other: bytes) -> Companion | None:
        """The companion of another picture that says the same."""
        digest, theirs = self.digest(companion.path), self.of(other)
        alike = (each for each in theirs if each.entry == companion.entry and self.digest(each.path) == digest)
        return next(alike, None) if digest else None

    def owners(self, companion: bytes) -> list[bytes]:
        """The pictures and videos that it belongs to. A RAW file and its JPEG share their sidecar."""
        directory, name = split(companion)
        if beside := self._owners_in(directory, name):
            return beside
        return [path for each in self._owning_folders(directory) for path in self._owners_in(each, name)]

    def owner_of(self, picture: bytes) -> bytes | None:
        """The picture to which it is itself a companion: as the video of a Live Photo, or as a mask."""
        directory, name = split(picture)
        if is_video_name(name):
            return next(iter(self._owners_in(directory, name)), None)
        if not self.may_hold_masks(directory):
            return None
        others = (each for each in self._parallel_folders(directory) if _is_of_masks(directory, each))
        return next((owner for each in others for owner in self._owners_in(each, name)), None)

    @staticmethod
    def may_hold_masks(directory: bytes) -> bool:
        return any(map(_MASKS.fullmatch, as_directory(directory).split(SEPARATOR)[-1 - _LEVELS :]))

    def _owners_in(self, directory: bytes, name: bytes) -> list[bytes]:
        folder = self._folder(directory)
        owners = sorted({owner for key in companion_keys(name) for owner in folder.by_key.get(key, ())})
        if is_video_name(name):
            owners = [each for each in owners if each in folder.pictures]
        # `a.png.xmp` is not that of `a.jpg`, though it is that of `a-edited.png`.
        if named := [each for each in owners if name.lower().startswith(each.lower() + b".")]:
            stems = {os.path.splitext(each.lower())[0] for each in named}
            owners = [each for each in owners if each in named or os.path.splitext(each.lower())[0] not in stems]
        return [directory + each for each in owners]

    def _index_beside(self, directory: bytes) -> dict[bytes, list[bytes]]:
        found = defaultdict(list)
        for name in self._folder(directory).others:
            for owner in self._owners_in(directory, name):
                found[owner[len(directory) :]].append(name)
        return found

    def _index_parallel(self, directory: bytes) -> dict[Key, list[bytes]]:
        """The files without a picture beside them, in folders that hold mostly such; and masks, which are pictures."""
        found, own = defaultdict[Key, list[bytes]](list), self._folder(directory).by_key.keys()
        for other in self._parallel_folders(directory):
            folder, has_masks = self._folder(other), bool(_MASK_WORD.search(other)) and _is_of_masks(other, directory)
            if has_masks or len(folder.others) > len(folder.pictures):
                for key in own & (loose := self._loose(other, has_masks)).keys():
                    found[key] += [other + name for name in loose[key]]
        return found

    def _index_loose(self, directory: bytes, with_pictures: bool) -> dict[Key, list[bytes]]:
        folder, found = self._folder(directory), defaultdict(list)
        names = [name for name in folder.others if not self._owners_in(directory, name)]
        for name in [*names, *(folder.pictures if with_pictures else ())]:
            for key in companion_keys(name):
                found[key].append(name)
        return dict(found)

    def _find_owning_folders(self, directory: bytes) -> list[bytes]:
        """The parallel folders with a picture that a file of this one may belong to."""
        keys = self._loose(directory, False).keys()
        return [
            each for each in self._parallel_folders(directory) if not keys.isdisjoint(self._folder(each).by_key.keys())
        ]

    def _find_parallel_folders(self, directory: bytes) -> list[bytes]:
        """Those whose path differs from this one in a single name, and its own subfolders."""
        found = []
        for parent in islice(enclosing(directory), _LEVELS + 1):
            own, *tail = directory[len(parent) :].split(SEPARATOR)
            names = self._folder(parent).subfolders if parent in self._libraries else self._annotated(parent)
            paths = [parent + name + SEPARATOR for name in sorted(names - {own})]
            for step in filter(None, tail):
                paths = [path + step + SEPARATOR for path in paths if step in self._folder(path).subfolders]
            found += paths
        return found

    def _find_listings(self, directory: bytes) -> dict[bytes, list[bytes]]:
        """By the names in them, of those that this folder holds."""
        found, own = (
            defaultdict(list),
            {name.lower() for names in self._folder(directory).by_key.values() for name in names},
        )
        for parent in islice(enclosing(directory), _LEVELS):
            for place in (parent, *(parent + name + SEPARATOR for name in sorted(self._annotated(parent)))):
                for name in filter(may_be_listing, self._folder(place).others):
                    if not self._owners_in(place, name):
                        with suppress(PermissionError, FileNotFoundError):  # Another user's is none of this set.
                            for entry in self._names_in(place + name) & own:
                                found[entry].append(place + name)
        return found

    def _annotated(self, parent: bytes) -> set[bytes]:
        return set(filter(_ANNOTATIONS.fullmatch, self._folder(parent).subfolders))


def _is_of_masks(directory: bytes, parallel: bytes) -> bool:
    return any(map(_MASKS.fullmatch, {*directory.split(SEPARATOR)} - {*parallel.split(SEPARATOR)}))


def _read_folder(directory: bytes) -> _Folder:
    folder = _Folder()
    if packed := folder_at(directory):
        folder.subfolders |= packed.subfolders
        for name in sorted(packed.files):
            _add_file(name, is_picture_name(name), folder)
        return folder
    try:
        with os.scandir(directory) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                with suppress(OSError):
                    _sort_out(entry, folder)
    except OSError as error:
        folder.error = error
    return folder


def _sort_out(entry: os.DirEntry[bytes], folder: _Folder) -> None:
    name = entry.name
    if entry.is_dir():
        folder.subfolders.update([] if is_clutter(entry.path) else [name])
    elif not entry.is_file():
        return
    elif name.startswith(b"._"):  # Where macOS keeps extended attributes on other file systems.
        folder.others += [name] if _FINDER_TAGS.search(Path(os.fsdecode(entry.path)).read_bytes()) else []
    else:
        _add_file(name, is_picture_name(name) or (lacks_extension(name) and may_be_picture(entry.path)), folder)


def _add_file(name: bytes, is_picture: bool, folder: _Folder) -> None:
    if is_picture:
        folder.pictures.add(name)
    else:
        folder.others.append(name)
    for key in picture_keys(name) if is_picture or is_video_name(name) else ():
        folder.by_key[key].append(name)
