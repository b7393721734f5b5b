"""`lookalike demo`."""

import os
import random
import shlex
import time
from typing import Annotated

from typer import Argument, Option

from lookalike.cli import options
from lookalike.cli.opening import open_to_ask
from lookalike.cli.search import draw_matches, show_matches
from lookalike.cli.terminal import warn


def demo(
    folder: Annotated[str | None, Argument(metavar="FOLDER", help="Your own photos, in place of the demo's.")] = None,
    sheet: Annotated[str, Option("--sheet", metavar="OUT.png", help="Where to draw the results.")] = "demo.png",
    method: options.MethodOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show a first search, with no download and in an index of its own.

    \b
    Example:
      lookalike demo
      lookalike demo ~/Pictures
    """
    from lookalike.collection import home, index_folder
    from lookalike.demo import QUERY, write_library
    from lookalike.drawing.output import check_drawing
    from lookalike.index import collection_of
    from lookalike.search.scope import resolve_scope

    check_drawing(sheet)
    index_path = str(home() / "demo" / f"{index_folder(None, method).name}.index")
    query = None
    if folder is None:
        library = home() / "demo" / "pictures"
        photos, edits = write_library(library)
        folder, query = str(library), str(library / QUERY)
        warn(f"The demo has {photos} free photos, and {edits} seeded crops and edits that it derived from them.")
    warn("Indexing. The very first run also compiles the kernels, which takes a while.")
    with open_to_ask(index_path, method, [folder], None) as (index, scope):
        if query is None:
            with collection_of(index).store.read() as view:
                query = os.fsdecode(random.Random(0).choice(view.entries(resolve_scope(view, scope))).path)
        index.search(query, within=scope)  # The first search loads the kernels.
        started = time.perf_counter()
        matches = index.search(query, within=scope)
        warn(f"Searched for {query} in {1000 * (time.perf_counter() - started):.0f} ms:")
    show_matches(matches, as_json)
    draw_matches(sheet, [query], matches)
    warn(f"To search by eye: {shlex.join(['lookalike', 'serve', folder, '--index', index_path])}")
