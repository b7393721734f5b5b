"""Looking again at only those places where something is known to have changed."""

import os
from collections.abc import Iterable

from lookalike.common.paths import Scope, UserPath, absolute, as_directory, split
from lookalike.indexing.rules import Rules
from lookalike.indexing.targets import Targets
from lookalike.store.decisions import tidied_places
from lookalike.store.view import View


def changed_targets(view: View, changed: Iterable[UserPath]) -> Targets:
    """A folder is walked, and for a file its own folder is listed. What no added folder reaches is passed over."""
    rules, folders, shallow = Rules(view.folders(), view.forgotten() | tidied_places()), set[bytes](), set[bytes]()
    for path in {os.path.normpath(os.fsencode(absolute(each))) for each in changed}:
        if os.path.isdir(path) or view.has_files(Scope.of([path])):
            folders.add(as_directory(path))
        else:
            shallow.add(split(path)[0])

    def is_reached(directory: bytes) -> bool:
        """Under which name a linked folder belongs, only a walk of everything can tell."""
        return rules.reach(directory) and as_directory(os.path.realpath(directory)) == directory

    walked = Scope.of(filter(is_reached, folders))
    listed = (each for each in shallow if each not in walked and os.path.isdir(each) and is_reached(each))
    return Targets(list(walked.directories), shallow=sorted(listed))
