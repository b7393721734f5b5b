"""Copying many pictures, so that nothing is overwritten and one failure stops no other."""

import logging
import os
from collections.abc import Sequence

from lookalike.common.paths import as_path
from lookalike.common.text import counted, os_reason
from lookalike.errors import PictureError
from lookalike.files.companions import Sidecars
from lookalike.files.moving import copy, digest_of, free_names
from lookalike.results import Progress, ProgressCallback

log = logging.getLogger(__name__)


def copy_pictures(pictures: Sequence[tuple[bytes, bytes]], progress: ProgressCallback) -> None:
    """Each into its folder, with its sidecars. What is there already, from an earlier run, is not copied again."""
    sidecars, failures = Sidecars(), []
    for number, (picture, folder) in enumerate(pictures, 1):
        try:
            wanted = {source: digest_of(source) for source in (picture, *sidecars.of(picture))}
            names = free_names(
                [os.path.join(folder, os.path.basename(source)) for source in wanted], set(), list(wanted.values())
            )
            for (source, digest), name in zip(wanted.items(), names, strict=True):
                if not os.path.lexists(name):
                    copy(source, name, digest or b"")
        except OSError as error:
            failures.append(f"{as_path(picture)}: {os_reason(error)}")
            log.warning("not copied: %s", failures[-1])
        progress(Progress("copying", number, len(pictures)))
    if failures:
        raise PictureError(
            f"{counted(len(failures), 'picture')} of {len(pictures):,} could not be copied; the first was {failures[0]}"
        )
