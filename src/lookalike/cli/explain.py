"""`lookalike explain`."""

from typing import Annotated

from typer import Argument, Option

import lookalike
from lookalike.cli import options
from lookalike.cli.opening import open_existing
from lookalike.cli.terminal import print_json, say, warn


def explain(
    first: Annotated[str, Argument(metavar="A", help="A picture.")],
    second: Annotated[str, Argument(metavar="B", help="The picture to compare it with.")],
    out: Annotated[
        str | None, Option("--out", metavar="OUT.png", help="Draw where in the pictures the scores come from.")
    ] = None,
    weights: Annotated[
        str | None, Option("--weights", metavar="MACRO:MICRO", help="Colour and layout against fine detail.")
    ] = None,
    method: Annotated[str | None, Option("--method", metavar="NAME", help="dense (the default) or paper.")] = None,
    vocabulary: options.VocabularyOption = None,
    index_path: Annotated[
        str | None, Option("--index", metavar="DIR", help="Take the method and the vocabulary from this index.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show why two pictures match.

    \b
    Example:
      lookalike explain photo.jpg match.jpg --out why.png
    """
    parts = None if weights is None else options.parse_weights(weights)
    if out is not None:
        lookalike.check_output(out, drawing=True)
    if index_path is None or vocabulary is not None:
        found = lookalike.explain(first, second, method=method, vocabulary=vocabulary, weights=parts)
    else:
        with open_existing(index_path, method) as index:
            found = index.explain(first, second, weights=parts)
    if as_json:
        print_json({name: value for name, value in vars(found).items() if name not in ("image", "panels")})
    else:
        say(f"{found.score:.3f}  similarity under {found.method}")
        say(f"{found.macro:.3f}  macro: colour and smooth areas (weight {found.weights[0]:.2f})")
        say(f"{found.micro:.3f}  micro: edges and fine detail (weight {found.weights[1]:.2f})")
    if out is not None:
        lookalike.save_drawing(out, found.image)
        warn(f"drew {out}")
