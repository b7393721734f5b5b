"""Rows of descriptors, and what ranking needs to know of the method that made them."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]
"""Shape (pictures, `row_width`) and dtype `row_dtype`; C-contiguous and possibly read-only."""

Ids = NDArray[np.int64]
Positions = NDArray[np.intp]
Signs = NDArray[np.uint8]
Scores = NDArray[np.float32]


class Scorer(Protocol):
    """The part of a `Method` that compares. Its members are described there."""

    @property
    def shortlist(self) -> int: ...

    def score(self, query: Any, rows: Rows) -> Scores: ...

    def score_signs(self, query: Any, signs: Signs) -> NDArray[np.int16]: ...

    def rerank(self, query: Any, rows: Rows, scores: Scores) -> Scores: ...
