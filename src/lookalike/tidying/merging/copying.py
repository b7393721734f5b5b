"""Carrying out the plan of a merge."""

import os
import shutil
from collections.abc import Sequence

from lookalike.common.paths import as_directory, as_path
from lookalike.common.text import os_reason
from lookalike.common.threads import map_with_progress
from lookalike.duplicates.libraries.survey import Survey
from lookalike.errors import ArgumentError
from lookalike.files.attributes import users_attributes
from lookalike.files.moving import copy, nearest_existing
from lookalike.results import ProgressCallback
from lookalike.tidying.merging.places import Placed

_BLOCK_BYTES = 4096
_THREADS = 4  # Each mostly waits for the disk.


def check_space(into: bytes, sizes: Sequence[int]) -> None:
    needed = sum(size + -size % _BLOCK_BYTES for size in sizes)
    if needed > (free := shutil.disk_usage(os.fsdecode(nearest_existing(into))).free):
        amounts = f"{needed / 1e6:,.1f} MB are needed, and {free / 1e6:,.1f} MB are free"
        raise ArgumentError(f"there is not enough space in {as_path(into)}, so nothing was copied: {amounts}")


def copy_families(families: Sequence[list[Placed]], survey: Survey, progress: ProgressCallback) -> dict[bytes, str]:
    """Gives the sources that failed, each with the reason. One failure stops no other family."""

    def copy_family(family: list[Placed]) -> dict[bytes, str]:
        failed = {}
        for place, each in enumerate(family):
            try:
                if not each.is_there:
                    _copy(each, survey)
                if users_attributes(each.source).items() - users_attributes(each.target).items():
                    failed[each.source] = "it was copied without its tags, which the library's drive cannot keep"
            except OSError as error:
                waiting = f"it was not copied, since {as_path(each.source).name} could not be"
                failed |= dict.fromkeys((later.source for later in family[place:]), waiting)
                return failed | {each.source: f"it was not copied: {os_reason(error)}"}
        return failed

    outcomes = map_with_progress("copying", copy_family, families, 1, progress, _THREADS)
    return {path: reason for failed in outcomes for path, reason in failed.items()}


def _copy(placed: Placed, survey: Survey) -> None:
    if survey.is_asked(as_directory(os.path.realpath(os.path.dirname(placed.target)))):
        raise OSError("its folder in the library is a link to the source")
    if not (digest := survey.digest(placed.source)):
        raise OSError(survey.unread[placed.source])
    copy(placed.source, placed.target, digest)
