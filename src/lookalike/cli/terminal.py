"""Results go to standard output; progress and warnings to standard error."""

import dataclasses
import io
import json
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from lookalike import ArgumentError, Flaw, GroupFile, Label, Match, printable, to_csv
from lookalike.frontend.wording import counted, os_reason


class OutputError(Exception):
    """Standard output is full or closed. The message is empty if its reader has had enough, as `head` has."""


def prepare_streams() -> None:
    """Windows would write redirected output in a code page that lacks most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if os.name == "nt" else None, errors="backslashreplace")
    logging.getLogger("lookalike").handlers = [_Log()]
    show_steps(False)


def show_steps(verbose: bool) -> None:
    logging.getLogger("lookalike").setLevel(logging.DEBUG if verbose else logging.WARNING)


@contextmanager
def output_errors() -> Iterator[None]:
    if sys.stdout is None:
        raise OutputError("cannot write the output: it is closed")
    try:
        yield
    except OSError as error:
        raise OutputError(
            "" if isinstance(error, BrokenPipeError) else f"cannot write the output: {os_reason(error)}"
        ) from error


def say(line: object = "") -> None:
    with output_errors():
        print(printable(line))


def warn(line: object) -> None:
    if sys.stderr:
        with suppress(OSError):
            print(printable(line), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Dataclasses become objects. A byte of a name that is not UTF-8 becomes an escape that `os.fsencode` undoes."""
    with output_errors():
        print(json.dumps(value, default=_plain, indent=2))


def print_json_line(value: object) -> None:
    with output_errors():
        print(json.dumps(value, default=_plain), flush=True)


def print_csv(rows: Iterable[Sequence[object]]) -> None:
    for chunk in to_csv(rows):
        with output_errors():
            sys.stdout.flush()
            data = memoryview(chunk)
            while data:  # An unbuffered stream may take only a part.
                data = data[sys.stdout.buffer.write(data) :]


def note_on(result: Match | GroupFile | Label | Flaw) -> str:
    state = "item" if result.path is None else "offline" if result.offline else ""
    state = ", ".join(filter(None, (result.place, state)))
    return state and f"  ({state})"


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise ArgumentError("give --json or --csv, not both")


def as_objects(rows: Iterable[Any]) -> list[dict[str, object]]:
    """Named tuples, for JSON."""
    return [dict(zip(type(row).__match_args__, row, strict=True)) | getattr(row, "__dict__", {}) for row in rows]


def with_named_skips(report: Any) -> dict[str, object]:
    """A report's fields for JSON, with each of `skipped` as an object."""
    return {**vars(report), "skipped": [{"path": path, "reason": reason} for path, reason in report.skipped]}


def warn_of_skips(skipped: Sequence[tuple[Path | str, str]]) -> None:
    """Files that wait for an extra get one line between them."""
    waiting = Counter(reason for _, reason in skipped if "pip install" in reason)
    for path, reason in skipped:
        if reason not in waiting:
            warn(f"skipped {path}: {reason}")
    for reason, count in waiting.items():
        warn(f"skipped {counted(count, f'{reason.split()[0]} file')}: {reason}")


class _Log(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        clock = f"[{record.relativeCreated / 1000:.2f} s] " if record.levelno < logging.WARNING else ""
        warn(f"lookalike: {clock}{record.getMessage()}")


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        facts_last = sorted(dataclasses.fields(value), key=lambda field: field.kw_only is True)
        return {field.name: getattr(value, field.name) for field in facts_last}
    return value.isoformat() if isinstance(value, datetime) else os.fspath(value)
