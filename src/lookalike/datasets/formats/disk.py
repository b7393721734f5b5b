"""The files of a data set, whether they lie in folders or in archives."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from lookalike.common.paths import as_directory, as_path, enclosing
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError
from lookalike.files.archives import Archive, archive_kind, folder_at, member_at, open_archive
from lookalike.files.formats import format_of, is_picture_name, lacks_extension
from lookalike.files.walk import is_clutter, is_clutter_file, walk
from lookalike.results import Left

_HEAD_BYTES = 4096


class Disk:
    """Archives stay open for as long as `held` does."""

    def __init__(self, held: ExitStack) -> None:
        self.problems: dict[Left, None] = {}
        """What could not be read, each once and in order."""
        self.walked: list[Path] = []
        self._held, self._archive, self._names = held, cache(self._open), cache(_names_in)

    def below(self, top: Path) -> list[Path]:
        """Every file in a folder or an archive. Those of an archive keep their order."""
        self.walked.append(top)
        if top.is_file():
            return list(self._members(os.fsencode(top)))
        if folder_at(directory := as_directory(os.fsencode(top))):
            around = next(each[:-1] for each in enclosing(directory) if os.path.isfile(each[:-1]))
            return [path for path in self._members(around) if path.is_relative_to(top)]
        found: list[Path] = []
        for listing in walk(os.fsencode(top)):
            in_cloud = (listing.directory + name for name in listing.in_cloud)
            reasons = listing.problems | dict.fromkeys(in_cloud, "it is in the cloud, and was not downloaded")
            self.problems |= dict.fromkeys(Left(as_path(path), reason) for path, reason in reasons.items())
            others = (name for name in listing.others if os.path.isfile(listing.directory + name))
            for path in sorted(listing.directory + name for name in (*listing.files, *others)):
                found += self._members(path) if archive_kind(os.fsdecode(path)) else [as_path(path)]
        return found

    def beside(self, folder: Path) -> list[Path]:
        """The files in a folder itself."""
        paths = (folder / name for name in self._names(folder)[0] if not is_clutter_file(os.fsencode(name)))
        return sorted(filter(self.is_file, paths))

    def find(self, written: str, bases: Sequence[Path]) -> Path | None:
        """What a listing means by a path, which may have been written on Windows or on another machine."""
        if "\0" in written:
            return None
        if os.path.isabs(written) and os.path.exists(written):
            return Path(os.path.normpath(written))
        path = PureWindowsPath(written)
        steps = path.parts[bool(path.anchor) :]
        tails = [steps[start:] for start in range(len(steps))] if path.anchor else [steps]
        return next((found for tail in tails for base in bases if (found := self._follow(base, tail))), None)

    def is_file(self, path: Path) -> bool:
        return bool(member_at(path)) or os.path.isfile(path)

    def is_picture(self, path: Path) -> bool:
        name = os.fsencode(path.name)
        return is_picture_name(name) or (lacks_extension(name) and format_of(self.head(path)) is not None)

    def is_text(self, path: Path) -> bool:
        head = self.head(path)
        return head.startswith((b"\xff\xfe", b"\xfe\xff")) or not (b"\0" in head or head.startswith(b"%PDF"))

    def head(self, path: Path) -> bytes:
        """Its first bytes. What cannot be read is no text."""
        with suppress(OSError):
            if member := member_at(path):
                return member.read()[:_HEAD_BYTES]
            with open(path, "rb") as file:
                return file.read(_HEAD_BYTES)
        return b"\0"

    def read(self, path: Path) -> bytes:
        try:
            return member.read() if (member := member_at(path)) else path.read_bytes()
        except OSError as error:
            raise ArgumentError(f"cannot read {path}: {os_reason(error)}") from error

    def text(self, path: Path) -> str:
        try:
            return self.read(path).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object[: error.start].count(b"\n") + 1
            raise ArgumentError(f"{path}, line {line:,}: it is not UTF-8; save the file in that encoding") from None

    def _open(self, path: bytes) -> Archive:
        archive = self._held.enter_context(open_archive(path))
        self.problems |= dict.fromkeys(Left(as_path(each), reason) for each, reason in archive.problems)
        return archive

    def _members(self, path: bytes) -> Iterator[Path]:
        archive = self._archive(path)
        clutter = tuple(each for each in archive.folders if is_clutter(each[:-1]))
        for member in archive.members:
            if not (is_clutter_file(os.path.basename(member)) or member.startswith(clutter)):
                yield as_path(member)

    def _follow(self, path: Path, steps: Sequence[str]) -> Path | None:
        for step in steps:
            exact, folded = self._names(path)
            if not (name := step if step in exact or step == ".." else folded.get(step.casefold())):
                return None
            path = path.parent if name == ".." else path / name
        return path


def _names_in(folder: Path) -> tuple[set[str], dict[str, str]]:
    """Its names; and the same by what a listing may call them: in another letter case, or without an extension."""
    names: list[str] = []
    if packed := folder_at(as_directory(os.fsencode(folder))):
        names = list(map(os.fsdecode, (*packed.subfolders, *packed.files)))
    else:
        with suppress(OSError):
            names = os.listdir(folder)
    names.sort()
    stems = {name.rpartition(".")[0].casefold(): name for name in names if is_picture_name(os.fsencode(name))}
    return set(names), stems | {name.casefold(): name for name in names}
