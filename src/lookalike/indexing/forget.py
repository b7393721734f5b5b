"""Taking files and folders out of an index."""

from collections.abc import Sequence

from lookalike.common.paths import Scope, UserPath, as_directory, spellings
from lookalike.files.stamps import is_offline
from lookalike.indexing.sync.moves import known_name
from lookalike.store.store import Store
from lookalike.store.view import Edit


def forget(store: Store, paths: Sequence[UserPath], *, offline: bool) -> int:
    with store.writing():
        with store.edit() as edit:
            names = [_name_in_catalogue(edit, path) for path in paths]
            removed = _drop_offline(edit, names) if offline else _keep_out(edit, names)
        store.compact()
    store.erase_deleted()
    return removed


def _name_in_catalogue(edit: Edit, path: UserPath) -> bytes:
    """The least resolved one, since forgetting a link must not forget the file that it leads to."""
    names = list(spellings(path))
    known = (name for name in names if edit.files.at(name) or edit.files.exist(Scope.of([name])))
    return next(known, None) or known_name(edit, as_directory(names[-1]))[:-1] or names[-1]


def _keep_out(edit: Edit, names: Sequence[bytes]) -> int:
    removed, added = 0, Scope.of(folder.path for folder in edit.folders.all())
    for name in names:
        count = edit.files.remove_below(name)
        if count or name in added:
            edit.folders.keep_out(name)
        removed += count
    return removed


def _drop_offline(edit: Edit, names: Sequence[bytes]) -> int:
    """They are taken again if they come back."""
    entries = [*edit.files.in_scope(Scope.of(names) if names else None), *filter(None, map(edit.files.at, names))]
    offline = {entry.id for entry in entries if is_offline(entry.path)}
    for entry_id in offline:
        edit.files.remove(entry_id)
    return len(offline)
