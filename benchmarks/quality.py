"""The one figure by which each picture set is judged."""

from pathlib import Path
from typing import Any

from harness import picture_set

import lookalike

MEASURES = {"corel1k": "arr", "corel5k": "arr", "holidays": "map"}


def figures(name: str, folder: Path | None = None, **options: Any) -> list[float]:
    """One for each entrant of `lookalike.evaluate`."""
    scores = lookalike.evaluate(folder or picture_set(name), **options).scores
    return [getattr(each, MEASURES[name]) for each in scores]
