"""Copying sorted pictures into a folder for each class."""

import logging
import os
import re
from collections.abc import Sequence

from lookalike.common.text import counted
from lookalike.files.copying import copy_files
from lookalike.results import Label, ProgressCallback

log = logging.getLogger(__name__)

# What some system refuses in a name, or would read as a way out of the folder, or as a device.
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)
_LONGEST_NAME = 60


def copy_into_classes(
    labels: Sequence[Label], classes: Sequence[str], target: bytes, progress: ProgressCallback
) -> None:
    folders = {name: os.path.join(target, os.fsencode(folder)) for name, folder in _folder_names(classes).items()}
    sorted_ones = [(each, folders[each.label]) for each in labels if each.label is not None]
    pairs = [(os.fsencode(each.path), folder) for each, folder in sorted_ones if each.path and not each.offline]
    if missing := len(sorted_ones) - len(pairs):
        log.warning("not copied, since they are offline or items: %s", counted(missing, "picture"))
    copy_files(pairs, progress)


def _folder_names(classes: Sequence[str]) -> dict[str, str]:
    """No two are the same, even where case is ignored."""
    names: dict[str, str] = {}
    for name in classes:
        plain = folder = _UNSAFE.sub("_", name[:_LONGEST_NAME])
        taken, number = {each.casefold() for each in names.values()}, 1
        while folder.casefold() in taken:
            folder = f"{plain} ({(number := number + 1)})"
        names[name] = folder
    return names
