"""`lookalike demo`."""

import random
import shlex
import time
from typing import Annotated

from typer import Argument, Option

import lookalike
from lookalike.cli import options
from lookalike.cli.opening import open_index, open_to_ask
from lookalike.cli.search import show_matches
from lookalike.cli.sheets import draw_matches
from lookalike.cli.terminal import check_one_format, warn

_CANDIDATES = 5000


def demo(
    folder: Annotated[str | None, Argument(metavar="FOLDER", help="Your own photos, in place of the demo's.")] = None,
    sheet: Annotated[str, Option("--sheet", metavar="OUT.png", help="Where to draw the results.")] = "demo.png",
    method: options.MethodOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Show a first search, on free photos that are included.

    \b
    Example:
      lookalike demo
      lookalike demo ~/Pictures
    """
    from lookalike.cli.demo.library import QUERY, write_library

    check_one_format(as_json, as_csv)
    lookalike.check_output(sheet, drawing=True)
    usual = lookalike.Index.default_path(method)
    index_path = str(usual.parent / "demo" / f"{usual.name}.index")
    query = None
    if folder is None:
        open_index(index_path, method).close()  # It makes the folders above it, for their owner alone.
        library = usual.parent / "demo" / "pictures"
        photos, edits = write_library(library)
        folder, query = str(library), str(library / QUERY)
        warn(f"The demo has {photos} free photos, and {edits} seeded crops and edits that it derived from them.")
    warn("Indexing. The very first run also compiles the kernels, which takes a while.")
    with open_to_ask(index_path, method, [folder], None) as (index, scope):
        if query is None:
            query = str(random.Random(0).choice(index.entries(within=scope, limit=_CANDIDATES)).path)
        index.search(query, within=scope)  # The first search loads the kernels.
        started = time.perf_counter()
        matches = index.search(query, within=scope)
        warn(f"Searched for {query} in {1000 * (time.perf_counter() - started):.0f} ms:")
        show_matches(matches, as_json, as_csv)
        draw_matches(sheet, index, [query], matches)
    warn(f"To search by eye: {shlex.join(['lookalike', 'serve', folder, '--index', index_path])}")
