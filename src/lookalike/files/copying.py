"""Copying many files, so that nothing is overwritten and one failure stops no other."""

import logging
import os
from collections.abc import Sequence

from lookalike.common.paths import as_path
from lookalike.common.text import counted, os_reason
from lookalike.errors import PictureError
from lookalike.files.companions import Companions
from lookalike.files.moving import copy, digest_of, free_names
from lookalike.results import Progress, ProgressCallback

log = logging.getLogger(__name__)


def copy_files(files: Sequence[tuple[bytes, bytes]], progress: ProgressCallback) -> None:
    """Each into its folder, with the companions beside it. What an earlier run put there is not copied again."""
    companions, failures, done = Companions(), [], set[tuple[bytes, bytes]]()
    # A companion goes with its picture, and gets the same number if that name is taken.
    ordered = sorted(files, key=lambda each: bool(companions.owners(each[0])))
    for number, (path, folder) in enumerate(ordered, 1):
        try:
            if (path, folder) not in done:
                sources = [path, *companions.beside(path)]
                _copy_together(sources, folder)
                done.update((source, folder) for source in sources)
        except OSError as error:
            failures.append(f"{as_path(path)}: {os_reason(error)}")
            log.warning("not copied: %s", failures[-1])
        progress(Progress("copying", number, len(files)))
    if failures:
        raise PictureError(
            f"{counted(len(failures), 'file')} of {len(files):,} could not be copied; the first was {failures[0]}"
        )


def _copy_together(sources: list[bytes], folder: bytes) -> None:
    digests = list(map(digest_of, sources))
    names = free_names([os.path.join(folder, os.path.basename(source)) for source in sources], set(), digests)
    for source, digest, name in zip(sources, digests, names, strict=True):
        if not os.path.lexists(name):
            copy(source, name, digest or b"")
