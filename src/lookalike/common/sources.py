"""A checksum of this package's own code, so that what was cached by older code lapses by itself."""

import zlib
from functools import cache
from pathlib import Path


@cache
def sources_checksum(*folders: str) -> int:
    checksum, package = 0, Path(__file__).parents[1]
    for file in sorted(file for folder in folders for file in (package / folder).rglob("*.py")):
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return checksum
