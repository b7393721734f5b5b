"""`explain`: why two pictures match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from PIL import Image

from lookalike.common.paths import UserPath, absolute
from lookalike.drawing.explanation import CAPTIONS, draw_explanation
from lookalike.drawing.panels import Panels, draw_panels
from lookalike.errors import ArgumentError
from lookalike.lookup.examples import Query, decoded, source_of
from lookalike.methods.macro_micro import MacroMicroMethod
from lookalike.methods.protocol import Method, Weights, checked_rows, checked_weights
from lookalike.methods.registry import DEFAULT_METHOD, load_method
from lookalike.methods.vocabulary import Vocabulary


@dataclass(frozen=True)
class Explanation:
    """How alike two pictures are, part by part. Scores run from 0 to 1, and come before any re-ranking."""

    method: str
    score: float
    """The weighted sum of `macro` and `micro`."""
    macro: float
    """For colour and smooth areas."""
    micro: float
    """For edges and fine detail."""
    weights: tuple[float, float]
    """(macro, micro), summing to 1."""
    image: Image.Image = field(repr=False, compare=False)
    """Both pictures, and the places in them that the scores come from."""
    panels: dict[str, tuple[Image.Image, Image.Image]] = field(repr=False, compare=False)
    """The parts of `image` by name, each for both pictures."""
    captions: ClassVar[dict[str, tuple[str, str]]] = {"picture": ("The pictures", ""), **CAPTIONS}
    """A title and a note for each of `panels`."""

    def _repr_png_(self) -> bytes | None:
        return self.image._repr_png_()


def explain(
    first: Query,
    second: Query,
    *,
    method: str | None = None,
    vocabulary: UserPath | None = None,
    weights: Sequence[float] | None = None,
) -> Explanation:
    """Show why two pictures match under the method `dense` or `paper`. It needs no index.

    A picture is a path, bytes, an open file, a PIL image, an RGB array or a result. `weights` is (macro, micro).
    """
    loaded = None if vocabulary is None else Vocabulary.read(absolute(vocabulary))
    name = method or (loaded.kind if loaded else DEFAULT_METHOD)
    return explain_with(load_method(name, loaded), first, second, weights)


def explain_with(method: Method[Any], first: Query, second: Query, weights: Sequence[float] | None) -> Explanation:
    if not isinstance(method, MacroMicroMethod):
        raise ArgumentError(f"the method {method.name} cannot explain a match; dense and paper can")
    parts, (one, other) = checked_weights(method, weights), (decoded(query).pixels for query in (first, second))
    assert parts is not None
    rows, evidence = checked_rows(method, [one, other]), method.explain(one, other)

    def score(weighting: Weights) -> float:
        return float(method.score(method.combine(rows[:1], weighting), rows[1:])[0])

    scores = score(parts), score((1.0, 0.0)), score((0.0, 1.0))
    sides = draw_panels(one, evidence[0]), draw_panels(other, evidence[1])
    image = draw_explanation(sides, (source_of(first), source_of(second)), method.name, scores, parts)
    panels = dict(zip(Panels._fields, zip(*sides, strict=True), strict=True))
    return Explanation(method.name, *scores, (parts[0], parts[1]), image, panels)
