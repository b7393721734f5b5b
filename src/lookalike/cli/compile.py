"""`lookalike compile`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lookalike.cli import options
from lookalike.cli.opening import open_index
from lookalike.cli.terminal import say, warn


def compile_kernels(method: options.MethodOption = None) -> None:
    """Compile the kernels now, and not at their first use.

    Run it as the user who installed Lookalike. Every other user of that installation can then load the result.

    \b
    Example:
      lookalike compile
    """
    from lookalike.cli.demo.library import QUERY, write_library

    warn("Doing each job once on the demo's pictures. The first time, this takes a minute or so.")
    with TemporaryDirectory(prefix="lookalike-", ignore_cleanup_errors=True) as scratch:
        write_library(library := Path(scratch, "pictures"))
        with open_index(str(Path(scratch, "index")), method) as index:
            index.add(library)
            index.put("query", query := (library / QUERY).read_bytes(), unless_copy=True)
            index.search(query)
            index.locate(query, region=(40, 40, 200, 160))
            index.duplicates(similar=True)
            index.neighbours()
    say("the kernels are compiled")
