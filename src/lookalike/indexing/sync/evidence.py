"""Whether a file that was not found is gone, or only out of reach.

It is gone if a folder on its path is the very one that it was last seen in, and no drive or link can have stood
between the two. A folder is recognised by its id (see files/volumes.py), or else by a witness: a file below it that
was seen together with the missing one, and has not changed.
"""

import os
import stat
from collections.abc import Sequence
from functools import cache

from lookalike.common.paths import enclosing, split
from lookalike.files.formats import is_picture_name, is_video_name
from lookalike.files.volumes import FolderId, InodePath, Volumes, folder_ids, is_link
from lookalike.files.walk import Listing, WithVideos, is_clutter, is_vacant, walk
from lookalike.indexing.sync.rules import Rules
from lookalike.store.view import View


class Evidence:
    """It is told of every listing and witness first, and asked afterwards."""

    def __init__(self, view: View, rules: Rules, volumes: Volumes) -> None:
        self._view, self._rules, self._volumes = view, rules, volumes
        self._listed: dict[bytes, InodePath] = {}
        self._witnesses: list[tuple[bytes, InodePath]] = []
        self._has_lost_files = cache(self._has_lost_files_uncached)
        self.may_be_mistaken = cache(self._may_be_mistaken_uncached)
        """Whether a directory lay on a volume without a name, and another that gets the same ids may be there."""
        self._is_vacant = cache(is_vacant)
        self._places = cache(self._find_places)
        self._witnessed = cache(self._find_witnessed)

    def note_listing(self, listing: Listing) -> None:
        self._listed[listing.directory] = listing.inode_path

    def note_witness(self, directory: bytes, recorded: InodePath) -> None:
        self._witnesses.append((directory, recorded))

    def is_left_out(self, path: bytes) -> bool:
        """The file is there, but a rule or the walk passes it over, at least under this name."""
        directory = split(path)[0]
        if not os.path.exists(path):
            return False
        if self._rules.hides(path) or self._rules.hides(os.path.realpath(path)):
            return True
        if directory in self._listed:
            return not os.path.isfile(path) or (is_video_name(path) and not self._rules.takes_videos(directory))
        folder = next((each.path for each in self._rules.around(directory)), b"")
        if any(is_clutter(each[:-1]) for each in enclosing(directory) if len(each) > len(folder)):
            return True
        return self._places().get(self._ids_now(directory)[-1][:2], directory) != directory

    def is_gone(self, path: bytes, recorded: InodePath) -> bool:
        directory = split(path)[0]
        if directory in self._listed and is_link(path):  # All depends on what it led to.
            target = os.path.realpath(path)
            known = None if os.path.lexists(target) else self._view.files.directory(directory := split(target)[0])
            return known is not None and self._has_lost_files(directory, known.inode_path)
        return self._has_lost_files(directory, recorded) and not os.path.lexists(path)

    def _may_be_mistaken_uncached(self, directory: bytes, recorded: InodePath) -> bool:
        before, now = folder_ids(recorded), self._ids_now(directory)
        if all(folder_id.is_lasting for folder_id in before[-1:]) or not now:
            return False
        return not self._recognises(list(enclosing(directory))[-len(now)], before[len(now) - 1], now[-1])

    def _has_lost_files_uncached(self, directory: bytes, recorded: InodePath) -> bool:
        line = list(enclosing(directory))[::-1]
        around = self._rules.around(directory)
        top = line.index(around[-1].path if around else directory)
        before, now = folder_ids(recorded), self._ids_now(directory)
        for level, folder_id in enumerate(before[top:], top):
            is_here = level < len(now) and now[level][:2] == folder_id[:2]
            if folder_id.is_lasting and not is_here and folder_id[:2] in self._places():
                return True  # The folder was renamed.
        if self._is_vacant(line[top]):
            return False
        for level in reversed(range(top, len(now))):
            if self._recognises(line[level], before[level] if before else recorded, now[level]):
                return level == len(line) - 1 or _has_lost_folder(line[level + 1], before[level:], now[level:])
        return False

    def _recognises(self, directory: bytes, before: FolderId | str, now: FolderId) -> bool:
        if isinstance(before, FolderId) and before.is_lasting and now.is_lasting:
            if before.volume != now.volume:
                return False
            if before.inode == now.inode:
                return True
        return (directory, before) in self._witnessed()

    def _ids_now(self, directory: bytes) -> list[FolderId]:
        """As far as the path can be followed."""
        for each in enclosing(directory):
            try:
                return folder_ids(self._listed.get(each) or self._volumes.inode_path(each))
            except OSError:
                continue
        return []

    def _find_places(self) -> dict[tuple[str, str], bytes]:
        """Where each listed folder lies, by its volume and inode."""
        ids = ((folder_ids(inode_path)[-1], directory) for directory, inode_path in self._listed.items())
        return {folder_id[:2]: directory for folder_id, directory in ids if folder_id.inode != "0"}

    def _find_witnessed(self) -> set[tuple[bytes, FolderId | str]]:
        """A witness speaks for the folders above it, up to the nearest drive or link."""
        found: set[tuple[bytes, FolderId | str]] = set()
        for directory, recorded in self._witnesses:
            before, now = folder_ids(recorded), self._ids_now(directory)
            for each, level in zip(enclosing(directory), reversed(range(len(now))), strict=False):
                if now[level].volume != now[-1].volume:
                    break
                found.add((each, before[level] if before else recorded))
                if now[level].is_link:
                    break
        return found


def _has_lost_folder(folder: bytes, before: Sequence[FolderId], now: Sequence[FolderId]) -> bool:
    """`folder` is missing or not recognised. The ids start at the one around it, which is recognised."""
    link = next((level for level, folder_id in enumerate(before) if level and folder_id.is_link), len(before))
    if len({folder_id.volume for folder_id in before[:link]}) > 1:
        return False
    if len(now) == 1:
        return not is_link(folder) and _is_no_folder(folder)
    if link < min(len(before), len(now) + 1) or any(
        folder_id.volume != now[0].volume or folder_id.is_link for folder_id in now[1:]
    ):
        return False
    # An empty folder in the place of another is what a drive leaves behind.
    return (bool(before) and before[1].inode == now[1].inode) or _holds_pictures(folder)


def _is_no_folder(path: bytes) -> bool:
    """A network drive that does not answer gives another error than a missing folder."""
    try:
        return not stat.S_ISDIR(os.stat(os.path.normpath(path)).st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _holds_pictures(folder: bytes) -> bool:
    names = (name for listing in walk(folder, WithVideos()) for name in listing.files)
    return any(is_picture_name(name) or is_video_name(name) for name in names)
