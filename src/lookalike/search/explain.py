"""`explain`: why two pictures match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from PIL import Image

from lookalike.common.paths import UserPath, absolute
from lookalike.drawing.explanation import draw_explanation
from lookalike.drawing.panels import Panels, draw_panels
from lookalike.media import Pixels, Source, decode
from lookalike.methods import DEFAULT_METHOD, load_method
from lookalike.methods.protocol import Method, Weights
from lookalike.methods.ranking import checked_weights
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

    def _repr_png_(self) -> bytes | None:
        return self.image._repr_png_()


class Comparison(NamedTuple):
    """An explanation before it is laid out; the web page lays it out for itself."""

    score: float
    macro: float
    micro: float
    weights: Weights
    panels: tuple[Panels, Panels]


def explain(
    first: Source,
    second: Source,
    *,
    method: str | None = None,
    vocabulary: UserPath | None = None,
    weights: Sequence[float] | None = None,
) -> Explanation:
    """Show why two pictures match under the method `dense` or `paper`. It needs no index.

    A picture is a path, a PIL image or an RGB array. `weights` is (macro, micro).
    """
    words = None if vocabulary is None else Vocabulary.read(absolute(vocabulary))
    name = method or (words.kind if words else DEFAULT_METHOD)
    return explain_with(load_method(name, words), first, second, weights)


def explain_with(method: Method[Any], first: Source, second: Source, weights: Sequence[float] | None) -> Explanation:
    one, other = (decode(source, method.decode_side).pixels for source in (first, second))
    score, macro, micro, parts, panels = compare(method, one, other, weights)
    image = draw_explanation(panels, (first, second), method.name, (score, macro, micro), parts)
    return Explanation(method.name, score, macro, micro, parts, image)


def can_explain(method: Method[Any]) -> bool:
    return type(method).explain is not Method.explain


def compare(method: Method[Any], first: Pixels, second: Pixels, weights: Sequence[float] | None) -> Comparison:
    evidence = method.explain(first, second)
    parts, rows = checked_weights(method, weights), method.describe([first, second])
    assert parts is not None

    def score(weighting: Weights) -> float:
        return float(method.score(method.combine(rows[:1], rows[:0], weighting), rows[1:])[0])

    panels = draw_panels(first, evidence[0]), draw_panels(second, evidence[1])
    return Comparison(score(parts), score((1.0, 0.0)), score((0.0, 1.0)), parts, panels)
