"""`--each`: one question for each of many pictures, printed as the answers come."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import lookalike
from lookalike import ArgumentError, PictureError, absolute_path, printable
from lookalike.cli.terminal import print_csv, print_json_line, say, warn

_PICTURES_AT_ONCE = 500


class OnError(StrEnum):
    SKIP = "skip"
    RAISE = "raise"


EachOption = Annotated[
    bool, Option("--each", help="One search for each IMAGE, which may be a folder. JSON gets a line for each.")
]
OnErrorOption = Annotated[
    OnError, Option("--on-error", metavar="skip|raise", help="For --each: whether an unreadable picture stops the run.")
]


@dataclass(frozen=True)
class _Answer:
    query: Path
    matches: Sequence[Any]
    error: str | None = None


def pictures_of(paths: Sequence[str], **others: object) -> list[Path]:
    """`others` are the options that do not go with `--each`."""
    for name, value in others.items():
        if value is not None:
            raise ArgumentError(f"--{name} cannot be used with --each")
    pictures = [
        picture
        for path in map(absolute_path, paths)
        for picture in (lookalike.list_pictures(path) if os.path.isdir(path) else [path])
    ]
    if not pictures:
        raise ArgumentError("--each needs pictures, or a folder that holds some")
    return pictures


def ask_each(
    pictures: Sequence[Path],
    ask: Callable[[Path], Sequence[Any]],
    on_error: OnError,
    *,
    line: Callable[[Any], str],
    rows: Callable[[Sequence[Any]], Iterable[Sequence[object]]] | None,
    as_json: bool,
) -> None:
    """With `rows`, which start with their header, the answers are printed as CSV."""

    def answer(picture: Path) -> _Answer:
        try:
            return _Answer(picture, ask(picture))
        except PictureError as error:
            if on_error is OnError.RAISE:
                raise
            warn(f"skipped {picture}: {error.reason}")
            return _Answer(picture, [], error.reason)

    answers = _on_all_cores(answer, pictures)
    if rows:
        print_csv(_with_queries(answers, rows))
        return
    for each in answers:
        if as_json:
            print_json_line(each)
        elif not each.error:
            for text in (each.query, *(f"  {line(match)}" for match in each.matches)):
                say(text)


def _on_all_cores(answer: Callable[[Path], _Answer], pictures: Sequence[Path]) -> Iterator[_Answer]:
    with ThreadPoolExecutor(lookalike.worker_count()) as pool:
        for start in range(0, len(pictures), _PICTURES_AT_ONCE):
            yield from pool.map(answer, pictures[start : start + _PICTURES_AT_ONCE])


def _with_queries(
    answers: Iterable[_Answer], rows: Callable[[Sequence[Any]], Iterable[Sequence[object]]]
) -> Iterator[Sequence[object]]:
    yield from (("query", *header) for header in rows([]))
    for each in answers:
        yield from ((printable(each.query), *row) for row in list(rows(each.matches))[1:])
