"""Taking files and folders out of an index."""

from collections.abc import Sequence

from lookalike.common.paths import Scope, UserPath, spellings
from lookalike.store.store import Store


def forget(store: Store, paths: Sequence[UserPath]) -> int:
    removed = 0
    with store.writing():
        with store.edit() as edit:
            added = Scope.of(folder.path for folder in edit.folders())
            for path in paths:
                names = list(spellings(path))
                # Forgetting a link must not forget the file that it leads to.
                name = next(
                    (name for name in names if edit.entry_at(name) or edit.has_files(Scope.of([name]))), names[-1]
                )
                count = edit.remove(name)
                if count or name in added:
                    edit.keep_out(name)
                removed += count
        store.tidy()
    return removed
