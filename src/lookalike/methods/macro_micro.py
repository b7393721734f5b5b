"""The methods whose score is the sum of a macro and a micro part, and which can show where each comes from."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.media.picture import Pixels
from lookalike.methods.protocol import Method, Query

PARTS = ("macro", "micro")


@dataclass(frozen=True)
class Evidence:
    """One picture's side of an explanation. Every map covers the whole picture, on a grid of any size."""

    is_macro: NDArray[np.bool_]
    """Where the picture is smooth, as in the paper's Fig. 4."""
    redrawn: Pixels
    """The macro content, drawn from its words."""
    macro_shares: NDArray[np.float32]
    """What each place adds to the macro score."""
    micro_shares: NDArray[np.float32]
    """What each place adds to the micro score."""


class MacroMicroMethod(Method[Query]):
    parts = PARTS
    can_explain = True

    @abstractmethod
    def explain(self, first: Pixels, second: Pixels) -> tuple[Evidence, Evidence]:
        """Where the macro and micro scores of two pictures come from."""
