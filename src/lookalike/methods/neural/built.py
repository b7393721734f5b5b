"""What is built from a model's files at first use, and kept. It is used only while its files have their digests."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

from lookalike.common.text import os_reason
from lookalike.common.user_folders import data_folder, make_private_folder
from lookalike.errors import UnavailableError
from lookalike.methods.neural.checkpoint import file_digest

log = logging.getLogger(__name__)

_VERSION = 1
"""Raise it with any change to what is built."""
_DIGESTS = "digests"


def built_once(name: str, write: Callable[[Path], None]) -> Path:
    """The folder that `write` has filled. `name` stands for all that decides its contents."""
    try:
        return _built_in(data_folder() / "built models" / f"{name}-{_VERSION}", write)
    except OSError as error:
        log.info("what is built from the model cannot be kept: %s", error)
    try:
        return _built_in(Path(_temporary_folder().name, name), write)
    except OSError as error:
        raise UnavailableError(f"cannot prepare the model: {os_reason(error)}") from error


def _built_in(folder: Path, write: Callable[[Path], None]) -> Path:
    if not _is_sound(folder):
        make_private_folder(folder.parent)
        with FileLock(f"{folder}.lock"):
            if not _is_sound(folder):
                _build(folder, write)
    return folder


def _build(folder: Path, write: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    try:
        write(folder)
        (folder / _DIGESTS).write_bytes(_digests(folder))  # Until now it is not sound, so a kill leaves nothing in use.
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _is_sound(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _DIGESTS).read_bytes() == _digests(folder) != b""
    return False


def _digests(folder: Path) -> bytes:
    return " ".join(file_digest(file) for file in sorted(folder.iterdir()) if file.name != _DIGESTS).encode()


@cache
def _temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True)
