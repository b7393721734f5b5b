"""Where a user's own data is kept."""

import os
from pathlib import Path

import platformdirs

from lookalike.common.paths import absolute


def data_folder() -> Path:
    return absolute(os.environ.get("LOOKALIKE_HOME") or platformdirs.user_data_dir("lookalike", appauthor=False))
