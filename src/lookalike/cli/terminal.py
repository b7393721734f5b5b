"""Results go to standard output; progress and warnings to standard error."""

import dataclasses
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lookalike.common.text import counted, printable


def say(line: object = "") -> None:
    print(printable(line))


def warn(line: object) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Dataclasses become objects. A byte of a name that is not UTF-8 becomes an escape that `os.fsencode` undoes."""
    print(json.dumps(value, default=_plain, indent=2))


def with_named_skips(report: Any) -> dict[str, object]:
    """A report's fields for JSON, with each of `skipped` as an object."""
    return {**vars(report), "skipped": [{"path": path, "reason": reason} for path, reason in report.skipped]}


def warn_of_skips(skipped: Sequence[tuple[Path, str]]) -> None:
    from lookalike.media.raw import NEEDS_EXTRA

    for path, reason in skipped:
        if reason != NEEDS_EXTRA:
            warn(f"skipped {path}: {reason}")
    if raw_files := sum(reason == NEEDS_EXTRA for _, reason in skipped):
        warn(f"skipped {counted(raw_files, 'RAW file')}: {NEEDS_EXTRA}")


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return os.fspath(value)
