"""`lookalike split`."""

import re
from typing import Annotated

from typer import Argument, Option

import lookalike
from lookalike import ArgumentError, printable
from lookalike.cli import options
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn_of_skips, with_named_skips
from lookalike.frontend.wording import counted


def split(
    source: options.SourceArgument,
    out: Annotated[str, Argument(metavar="OUT", help="A new folder, which gets the source's format.")],
    ratios: Annotated[str, Option("--ratios", metavar="A,B,C", help="The sizes of train, val and test.")] = "80,10,10",
    seed: options.SeedOption = 0,
    link: options.LinkOption = False,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Divide a data set into train, val and test, without leaks.

    Classes keep their shares. Copies of a picture, and shots of one burst, stay in one part.

    \b
    Example:
      lookalike split photos divided --ratios 70,15,15
    """
    check_one_format(as_json, as_csv)
    try:
        shares = list(map(float, re.split("[,:/]", ratios)))
    except ValueError:
        raise ArgumentError(f"--ratios takes three numbers, such as 80,10,10; got {ratios!r}") from None
    with progress_bar() as progress:
        report = lookalike.split(source, out, ratios=shares, seed=seed, link=link, progress=progress)
    warn_of_skips(report.skipped)
    if as_json:
        print_json(with_named_skips(report))
    elif as_csv:
        print_csv([("part", "path"), *((part, printable(path)) for part, own in report.parts.items() for path in own)])
    else:
        for part, paths in report.parts.items():
            say(f"{part}: {counted(len(paths), 'picture')}")
        say(f"wrote {report.out}")
