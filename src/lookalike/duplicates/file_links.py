"""Which indexed files have more than one name."""

import os
from collections import Counter
from functools import cache

from lookalike.store.records import StoredEntry
from lookalike.store.view import View


class FileLinks:
    def __init__(self, view: View) -> None:
        self._view = view
        self._real_directory, self._targets = cache(os.path.realpath), cache(self._find_targets)

    def lead_to(self, file: StoredEntry) -> bool:
        try:
            return os.stat(file.path).st_nlink > 1 or self.real_path(file.path) in self._targets(file.picture_id)
        except OSError:
            return False

    def real_path(self, path: bytes) -> bytes:
        """Through linked folders, but not through a link that the file itself is. An item has none."""
        if not path:
            return path
        directory, name = os.path.split(path)
        return os.path.join(self._real_directory(directory), name)

    def _find_targets(self, picture_id: int) -> set[bytes]:
        """Among the files of a picture, anywhere in the index."""
        paths = self._view.entries.paths_of(picture_id)
        counts = Counter(os.path.realpath(path) if os.path.islink(path) else self.real_path(path) for path in paths)
        return {path for path, count in counts.items() if count > 1}
