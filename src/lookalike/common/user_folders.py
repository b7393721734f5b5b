"""Where a user's own data is kept."""

import os
from pathlib import Path

import platformdirs

from lookalike.common.paths import absolute


def data_folder() -> Path:
    return absolute(os.environ.get("LOOKALIKE_HOME") or platformdirs.user_data_dir("lookalike", appauthor=False))


def make_private_folder(folder: Path) -> None:
    """The folders that are missing are made for their owner alone. One that exists keeps its mode."""
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)
