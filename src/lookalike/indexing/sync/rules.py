"""What the user asked to be left out of their folders."""

import fnmatch
import os
from collections.abc import Callable, Sequence
from functools import cached_property

from lookalike.common.paths import as_directory, enclosing, identity, split
from lookalike.files.volumes import is_link
from lookalike.files.walk import Filter, WithVideos, is_clutter, walk
from lookalike.media.decode import DEFAULT_MAX_PIXELS
from lookalike.store.records import Folder


class Rules(Filter):
    """The nearest added folder that has a setting decides."""

    def __init__(self, folders: Sequence[Folder], forgotten: set[bytes]) -> None:
        self.folders = {folder.path: folder for folder in folders}
        self._has_globs = any(folder.exclude for folder in folders)
        self._has_videos = any(folder.videos for folder in folders)
        # Forgetting a link does not forget what it leads to.
        self._forgotten_originals = [path for path in forgotten if not is_link(path)]
        self.identities = set(filter(None, map(identity, self._forgotten_originals)))
        self._forgotten: dict[bytes, set[bytes]] = {}
        for directory, name in map(split, forgotten):
            for spelling in (directory, as_directory(os.path.realpath(directory))):
                self._forgotten.setdefault(spelling, set()).add(name)

    def max_pixels(self, directory: bytes) -> int:
        return next(filter(None, (folder.max_pixels for folder in self.around(directory))), DEFAULT_MAX_PIXELS)

    def takes_videos(self, directory: bytes) -> bool:
        wishes = (folder.videos for folder in self.around(directory)) if self._has_videos else ()
        return next((wish for wish in wishes if wish is not None), False)

    def around(self, directory: bytes) -> list[Folder]:
        """The added folders that `directory` lies in, the nearest first."""
        return [self.folders[each] for each in enclosing(directory) if each in self.folders]

    def for_directory(self, directory: bytes) -> Callable[[bytes], bool] | None:
        forgotten = self._forgotten.get(directory, set())
        around = self.around(directory) if self._has_globs else []
        folder = next((folder for folder in around if folder.exclude is not None), None)
        if not (folder and folder.exclude):
            return forgotten.__contains__ if forgotten else None
        globs = [glob.removeprefix("./").rstrip("/") for glob in folder.exclude]
        return lambda name: name in forgotten or _matches(globs, directory + name, len(folder.path))

    def hides(self, path: bytes) -> bool:
        for directory in enclosing(path := os.path.normpath(path)):
            if as_directory(path) in self.folders:
                break
            if (test := self.for_directory(directory)) and test(path[len(directory) :]):
                return True
            path = os.path.normpath(directory)
        return False

    def reach(self, directory: bytes) -> bool:
        """Whether the walk of an added folder comes to `directory`."""
        for each in enclosing(directory):
            if each in self.folders:
                return not self.hides(directory)
            if is_clutter(each[:-1]):
                break
        return False

    def is_hard_link_to_forgotten(self, path: bytes) -> bool:
        try:
            status = os.stat(path) if self._forgotten_originals else None
        except OSError:
            return False
        return bool(status and status.st_nlink > 1 and identity(path) in self._forgotten_files)

    @cached_property
    def _forgotten_files(self) -> set[tuple[int, int]]:
        listings = (listing for path in self._forgotten_originals for listing in walk(path, WithVideos()))
        inside = (listing.directory + name for listing in listings for name in listing.files)
        return {*self.identities, *filter(None, (identity(path) for path in inside if self.hides(path)))}


def _matches(globs: Sequence[str], path: bytes, folder_length: int) -> bool:
    """By its name, its path within the folder, or its whole path."""
    whole, relative = os.fsdecode(path), os.fsdecode(path[folder_length:])
    forms = (os.path.basename(whole), relative)
    return any(
        fnmatch.fnmatch(whole, glob)
        if os.path.isabs(glob)
        else any(form == glob or fnmatch.fnmatch(form, glob.removeprefix("**/")) for form in forms)
        or ("/" in glob and fnmatch.fnmatch(relative, glob))
        for glob in globs
    )
