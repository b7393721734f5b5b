"""`lookalike neighbours` and `export`."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from typer import Option

import lookalike
from lookalike import Filter, printable
from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, print_json_line, say
from lookalike.frontend.wording import counted


def neighbours(
    folders: options.InOption = None,
    top: options.TopOption = 10,
    within: options.WithinOption = None,
    where: Filter | None = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonLinesOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """List the most similar pictures for every picture.

    \b
    Example:
      lookalike neighbours --in ~/Pictures --top 5 --csv > graph.csv
    """
    check_one_format(as_json, as_csv)
    with open_to_ask(index_path, method, folders, within) as (index, scope), progress_bar() as progress:
        keys, places, scores = index.neighbours(top=top, within=scope, where=where, progress=progress)

    def nearest(row: int) -> Iterator[tuple[str, float]]:
        pairs = zip(places[row].tolist(), scores[row].tolist(), strict=True)
        return ((keys[place], round(score, 5)) for place, score in pairs if place >= 0)

    if as_csv:
        rows = (
            (printable(key), rank, score, printable(other))
            for row, key in enumerate(keys)
            for rank, (other, score) in enumerate(nearest(row), 1)
        )
        return print_csv(chain([("key", "rank", "score", "neighbour")], rows))
    for row, key in enumerate(keys):
        if as_json:
            print_json_line(
                {"key": key, "neighbours": [{"key": other, "score": score} for other, score in nearest(row)]}
            )
            continue
        say(key)
        for other, score in nearest(row):
            say(f"  {score:.3f}  {other}")
    return None


def export(
    out: Annotated[str, Option("--out", metavar="FILE.npz", help="It replaces only an earlier export.")],
    folders: options.InOption = None,
    within: options.WithinOption = None,
    where: Filter | None = None,
    method: options.MethodOption = None,
    index_path: options.IndexOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write every picture's descriptor to a NumPy file.

    \b
    Example:
      lookalike export --in ~/Pictures --out rows.npz
    """
    target = lookalike.check_output(out)
    with open_to_ask(index_path, method, folders, within) as (index, scope):
        count = index.export(target, within=scope, where=where)
    if as_json:
        print_json({"path": target, "rows": count})
    else:
        say(f"wrote {counted(count, 'descriptor')} to {target}")
