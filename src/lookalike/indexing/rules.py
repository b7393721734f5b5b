"""What the user asked to be left out of their folders."""

from collections.abc import Callable, Sequence

from lookalike.media import DEFAULT_MAX_PIXELS
from lookalike.media.walk import as_directory, glob_matcher
from lookalike.store.records import Folder


class Rules:
    """The nearest added folder that has a setting decides."""

    def __init__(self, folders: Sequence[Folder], forgotten: set[bytes]) -> None:
        innermost_first = sorted(folders, key=lambda folder: folder.path, reverse=True)
        self._forgotten = forgotten
        self._limits = [(folder.path, folder.max_pixels) for folder in innermost_first if folder.max_pixels]
        self._matchers = [
            (folder.path, glob_matcher(folder.path, folder.exclude))
            for folder in innermost_first
            if folder.exclude is not None
        ]

    def max_pixels(self, path: bytes) -> int:
        return next((limit for folder, limit in self._limits if path.startswith(folder)), DEFAULT_MAX_PIXELS)

    def leave_out(self, root: bytes) -> Callable[[bytes], bool] | None:
        """The test for a walk of `root`, or None where nothing is left out, which saves a call for each file."""
        root = as_directory(root)
        matchers = [pair for pair in self._matchers if root.startswith(pair[0]) or pair[0].startswith(root)]
        forgotten = {path for path in self._forgotten if path.startswith(root)}

        def is_left_out(path: bytes) -> bool:
            return path in forgotten or next(
                (test(path) for folder, test in matchers if path.startswith(folder)), False
            )

        return is_left_out if matchers or forgotten else None
