"""Where each new file goes. Files that belong together get one folder, and one number if a name is taken."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import count
from typing import NamedTuple

from lookalike.common.paths import as_directory, split
from lookalike.duplicates.libraries.holdings import Holdings
from lookalike.files.attributes import takes_attributes, users_attributes
from lookalike.files.formats import is_picture_name, is_video_name
from lookalike.files.moving import digest_of, is_unfinished, nearest_existing, numbered
from lookalike.files.sidecar_names import is_json_name
from lookalike.tidying.merging.layout import dated_folder


class Placed(NamedTuple):
    source: bytes
    target: bytes
    is_there: bool = False
    """The target is a faithful copy already, as after an earlier run."""


class _Folder:
    """Names are in lower case, since many file systems ignore case."""

    def __init__(self, directory: bytes) -> None:
        self.directory = directory
        self.files: dict[bytes, tuple[bytes, bytes | None]] = {}
        """Each name as it is spelt, and for a planned file its source."""
        self.by_stem = defaultdict[bytes, list[bytes]](list)
        with suppress(OSError):
            for name in os.listdir(directory):
                if not is_unfinished(directory + name):
                    self.add(name, None)

    def add(self, name: bytes, source: bytes | None) -> None:
        self.files[name.lower()] = name, source
        for stem in _stems(name):
            self.by_stem[stem].append(name.lower())


class Places:
    def __init__(self, holdings: Holdings, into: bytes, layout: str | None) -> None:
        self._holdings, self._survey, self._into, self._layout = holdings, holdings.survey, as_directory(into), layout
        self._folder, self._source_folder = cache(_Folder), cache(_Folder)
        self._takes_attributes = cache(lambda: takes_attributes(nearest_existing(into)))

    def families(self, copied: Collection[bytes]) -> Iterator[list[Placed]]:
        """In each, the companions come first. A picture then never stands without them, even after a kill."""
        for family in self._families(copied):
            folders = self._folders_for(family)
            choices = (self._try(family, folders, number) for number in count(1))
            placed = next(filter(None, choices))
            for source, target, is_there in placed:
                if not is_there:
                    self._folder(split(target)[0]).add(split(target)[1], source)
            yield sorted(placed, key=lambda each: (is_picture_name(each.source), is_video_name(each.source)))

    def _families(self, copied: Collection[bytes]) -> Iterator[list[bytes]]:
        """A RAW file and its JPEG belong together too."""
        links, firsts, seen = defaultdict[bytes, list[bytes]](list), dict[bytes, bytes](), set[bytes]()
        for path in copied:
            others = [each.path for each in self._holdings.companions_of(path) if not each.entry]
            others += [firsts.setdefault(os.path.splitext(path)[0], path)] if _is_shown(path) else []
            for other in {*others} - {path}:
                links[path].append(other)
                links[other].append(path)
        for path in copied:
            family = [] if path in seen else [path]
            seen.add(path)
            for member in family:
                family += (new := [each for each in dict.fromkeys(links.get(member, ())) if each not in seen])
                seen.update(new)
            yield from [family] if family else ()

    def _folders_for(self, family: list[bytes]) -> list[bytes]:
        """Labels in a parallel folder, or a listing, would no longer fit a picture that was filed by its date."""
        companions = (each for path in family for each in self._holdings.companions_of(path))
        if self._layout and len({split(path)[0] for path in family}) == 1 and not any(e.entry for e in companions):
            shown = sorted(filter(_is_shown, family), key=is_video_name)
            if folder := dated_folder(shown, self._holdings.companions, self._layout):
                return [as_directory(self._into + folder)] * len(family)
        return [split(self._into + path[len(self._survey.root_of(path) or b"") :])[0] for path in family]

    def _try(self, family: list[bytes], folders: list[bytes], number: int) -> list[Placed] | None:
        placed = []
        for source, directory in zip(family, folders, strict=True):
            folder = self._folder(directory)
            for name in self._names(source, number):
                spelt, planned = folder.files.get(name.lower(), (b"", None))
                is_there = bool(spelt) and not planned and self._is_copy(source, directory + spelt)
                if (spelt and not is_there) or self._meets_a_stranger(source, name, folder):
                    return None
                placed.append(Placed(source, directory + (spelt or name), is_there))
        return placed

    def _names(self, source: bytes, number: int) -> set[bytes]:
        """A JSON file that a picture shares with its edit is given to each."""
        name = os.path.basename(source)
        if number == 1:
            return {name}
        if _is_shown(name) or not (owners := self._holdings.owners(source)):
            return {_with_number(name, number)}
        names = set()
        for owner in map(os.path.basename, owners):
            stem, prefix = os.path.splitext(owner)[0], b"._" if name.startswith(b"._") else b""
            if name.lower().startswith(prefix + stem.lower() + b"."):
                names.add(b"%b (%d)%b" % (name[: len(prefix + stem)], number, name[len(prefix + stem) :]))
            else:
                names.add(_with_number(owner, number) + b".json" if is_json_name(name) else numbered(name, number))
        return names

    def _meets_a_stranger(self, source: bytes, name: bytes, folder: _Folder) -> bool:
        """Whether it would share its stem with an unrelated file there, so that one seemed the other's companion."""
        for other in {each for stem in _stems(name) for each in folder.by_stem.get(stem, ())} - {name.lower()}:
            spelt, planned = folder.files[other]
            if not (_is_shown(name) or _is_shown(other)) or (planned and split(planned)[0] == split(source)[0]):
                continue
            if not self._is_from_beside(source, planned or folder.directory + spelt):
                return True
        return False

    def _is_from_beside(self, source: bytes, other: bytes) -> bool:
        """Whether a file with the bytes of `other` shares the stem of `source` where that lies now."""
        home, digest = self._source_folder(split(source)[0]), digest_of(other)
        names = {each for stem in _stems(os.path.basename(source)) for each in home.by_stem[stem]}
        return bool(digest) and any(digest_of(home.directory + home.files[each][0]) == digest for each in names)

    def _is_copy(self, source: bytes, target: bytes) -> bool:
        """A link could lead back to the source."""
        with suppress(OSError):
            if os.path.islink(target) or os.path.getsize(source) != os.path.getsize(target):
                return False
            has_tags = users_attributes(source).items() <= users_attributes(target).items()
            return (self._survey.digest(source) or b"") == digest_of(target) and (
                has_tags or not self._takes_attributes()
            )
        return False


def _is_shown(name: bytes) -> bool:
    return (is_picture_name(name) or is_video_name(name)) and not os.path.basename(name).startswith(b"._")


def _with_number(name: bytes, number: int) -> bytes:
    stem, extension = os.path.splitext(name)
    return b"%b (%d)%b" % (stem, number, extension)


def _stems(name: bytes) -> set[bytes]:
    """Takeout may put a picture's JSON file into another part of its export, so those join their pictures freely."""
    if is_json_name(name):
        return set()
    stem = os.path.splitext(name.lower())[0]
    return {stem} if _is_shown(name) else {stem, os.path.splitext(stem)[0]}
