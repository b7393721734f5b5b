"""Writing a data set into a new folder. A path that leads through an archive's name is written into that archive."""

import io
import os
import shutil
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path, PurePath

from lookalike.common.paths import UserPath, as_path
from lookalike.common.text import os_reason
from lookalike.datasets.formats.records import DataSet, File
from lookalike.errors import ArgumentError
from lookalike.files.archives import archive_kind, member_at
from lookalike.files.moving import numbered, writable_folder
from lookalike.results import Progress, ProgressCallback

_DRAFT = ".pending-lookalike"


class FreeNames:
    """Pictures from several folders may meet in one."""

    def __init__(self) -> None:
        self._taken: dict[str, Path] = {}

    def claim(self, files: Sequence[tuple[PurePath, Path]]) -> list[tuple[PurePath, Path]]:
        """All get the same number if any name is taken, so that a picture and its labels still match.

        Extensions do not count, or `a.jpg` would get the labels of another folder's `a.png`.
        """
        for number in count(1):
            named = [(PurePath(os.fsdecode(numbered(os.fsencode(name), number))), source) for name, source in files]
            wanted = {str(name.with_suffix("")).casefold(): source.with_suffix("") for name, source in named}
            if all(self._taken.get(name, source) == source for name, source in wanted.items()):
                self._taken |= wanted
                break
        return named


def check_new_folder(folder: UserPath, sources: Iterable[DataSet]) -> Path:
    out = as_path(writable_folder(folder))
    if os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
        raise ArgumentError(f"{out} is not empty, and nothing is ever replaced; name a new folder")
    if around := next((each for source in sources for each in source.disk.walked if out.is_relative_to(each)), None):
        raise ArgumentError(f"{out} lies inside the data set {around}, and would become a part of it")
    return out


def write_data_set(out: Path, files: Iterable[File], link: bool, progress: ProgressCallback) -> None:
    """If it fails, `out` stays empty, so that nobody trains on a part of the data."""
    by_archive = defaultdict[PurePath | None, dict[PurePath, Path | bytes]](dict)
    for name, source in files:
        archive = next((each for each in reversed(name.parents) if archive_kind(each.name)), None)
        by_archive[archive][name.relative_to(archive) if archive else name] = source
    draft, total, done = out / _DRAFT, sum(map(len, by_archive.values())), count(1)
    try:
        draft.mkdir(parents=True)
        try:
            for archive, members in by_archive.items():
                for _ in _pack(draft / archive, members) if archive else _copy(draft, members, link):
                    progress(Progress("writing", next(done), total))
            for each in draft.iterdir():
                each.rename(out / each.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ArgumentError(f"cannot write the data set to {out}: {os_reason(error)}") from error


def _copy(folder: Path, files: dict[PurePath, Path | bytes], link: bool) -> Iterator[None]:
    for name, source in files.items():
        (target := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, bytes) or member_at(source):
            target.write_bytes(_content(source))
        elif link:
            target.symlink_to(source)
        else:
            shutil.copyfile(source, target)
        yield


def _pack(path: Path, members: dict[PurePath, Path | bytes]) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    if archive_kind(path.name) == "zip":
        with zipfile.ZipFile(path, "x") as zipped:
            for name, source in members.items():
                zipped.writestr(name.as_posix(), _content(source))
                yield
        return
    compression = {"tar": "", "tgz": "gz"}.get(kind := path.suffix[1:].lower(), kind)
    with tarfile.open(path, f"x:{compression}") as archive:  # type: ignore[call-overload]
        for name, source in members.items():
            info, data = tarfile.TarInfo(name.as_posix()), _content(source)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
            yield


def _content(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    return member.read() if (member := member_at(source)) else source.read_bytes()
