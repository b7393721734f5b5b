"""`lookalike train`."""

from typing import Annotated

from typer import Argument, Option

import lookalike
from lookalike.cli import options
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import print_json, say, warn, warn_of_skips, with_named_skips


def train(
    folder: Annotated[str, Argument(metavar="FOLDER", help="The pictures to learn from.")],
    out: Annotated[str, Option("--out", metavar="FILE", help="Where to write the vocabulary, as .npz.")],
    method: options.MethodOption = None,
    seed: options.SeedOption = 0,
    sheet: Annotated[str | None, Option("--sheet", metavar="OUT.png", help="Also draw the visual words.")] = None,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Learn a vocabulary from your own pictures.

    \b
    Example:
      lookalike train ~/Scans --out scans.npz --sheet words.png
      lookalike index ~/Scans --vocabulary scans.npz --index scans.index
    """
    with progress_bar() as progress:
        report = lookalike.train(folder, out, method=method, seed=seed, sheet=sheet, workers=workers, progress=progress)
    warn_of_skips(report.skipped)
    if as_json:
        print_json(with_named_skips(report))
    else:
        say(f"wrote {report.path}: a {report.method} vocabulary with digest {report.digest}")
        for name, value in report.statistics.items():
            say(f"  {name.replace('_', ' ')}: {value:{',' if isinstance(value, int) else '.4g'}}")
    if sheet is not None:
        warn(f"drew {sheet}")
