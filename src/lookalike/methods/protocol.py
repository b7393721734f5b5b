"""What a method is: pixels to rows, and how rows compare."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lookalike.errors import ArgumentError, MethodError
from lookalike.media.picture import Pixels
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows, Scores, Signs

Weights = tuple[float, ...]
"""One for each of a method's `parts`: not negative, and summing to 1."""

Query = TypeVar("Query")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Model:
    """A neural model: its name or folder, and the digest of its weights (None until they have been seen)."""

    name: str
    digest: str | None = None


class TrainingPictures(Protocol):
    """The pictures to train on, in a seeded order, with no names and no classes."""

    def __len__(self) -> int: ...

    def map(self, function: Callable[[Pixels, np.random.Generator], Result], limit: int) -> Iterator[Result]:
        """Apply `function` to the first `limit` pictures, on all cores, and yield the results in order.

        Each picture comes with its own seeded generator. Unreadable files are left out.
        """


class Method(ABC, Generic[Query]):
    """A way to describe and compare pictures. Instances are immutable and safe across threads."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Covers decoding, resizing and describing. A released version must keep giving the same rows."""
    batch_size: int = 8
    vocabulary_kind: ClassVar[str | None] = None
    """The name of the method whose vocabulary this one uses, if any."""
    vocabulary_version: ClassVar[int] = 1
    """The version of that method."""
    default_model: ClassVar[str | None] = None
    parts: ClassVar[tuple[str, ...]] = ()
    """The names of the parts of a score that a user can weigh, if any."""
    default_weights: ClassVar[Weights | None] = None
    """None exactly when there are no `parts`."""
    can_explain: ClassVar[bool] = False
    shortlist: ClassVar[int] = 0
    """How many of the best rows `rerank` gets; 0 for no re-ranking."""

    row_dtype: np.dtype[Any] = np.dtype(np.float32)
    row_width: int
    uses_signs: ClassVar[bool] = False
    """Whether a large library is first narrowed down with `score_signs`."""
    vocabulary: Vocabulary | None = None
    model: Model | None = None

    def __init__(self, vocabulary: Vocabulary | None = None, model: Model | None = None) -> None:
        """Gets a vocabulary if it has a `vocabulary_kind`, and a model if it has a `default_model`.

        A method with a model leaves `self.model` with its digest filled in, and refuses weights with another.
        """
        self.vocabulary = vocabulary
        self.model = model

    @abstractmethod
    def describe(self, batch: Sequence[Pixels]) -> Rows:
        """One row for each picture. A row does not depend on the rest of the batch."""

    def as_floats(self, rows: Rows) -> NDArray[np.float32]:
        """The rows as `Index.describe` and `Index.descriptors` publish them."""
        return rows.astype(np.float32)

    @abstractmethod
    def combine(self, like: Rows, weights: Weights | None) -> Query:
        """One query from one example or several.

        `weights` is None exactly when `default_weights` is.
        """

    @abstractmethod
    def score(self, query: Query, rows: Rows) -> Scores:
        """How much each row is like the query, from 0 to 1, to the same bit wherever the row lies in `rows`.

        Large scans are split over threads, so this should release the GIL.
        """

    def score_signs(self, query: Query, signs: Signs) -> NDArray[np.int16]:
        """Numbers from 0 up that order the rows roughly as `score` does, given only `np.packbits(rows < 0, axis=1)`."""
        raise NotImplementedError

    def rerank(self, query: Query, rows: Rows, scores: Scores) -> Scores:
        """New scores from 0 to 1 for the best rows, which are distinct and come best first."""
        return scores

    @classmethod
    def train(cls, pictures: TrainingPictures, seed: int) -> Vocabulary:
        """A vocabulary for this method, in memory that does not grow with the number of pictures."""
        raise ArgumentError(f"the method {cls.name} has no vocabulary to train")

    def draw_words(self) -> Image.Image:
        """A labelled sheet of the vocabulary's words."""
        raise ArgumentError(f"the method {self.name} cannot draw its words")


def checked_rows(method: Method[Any], batch: Sequence[Pixels]) -> Rows:
    """What the method makes of `batch`. A bad row would spoil every later search, so none is let through."""
    rows, shape = np.asarray(method.describe(batch)), (len(batch), method.row_width)
    if rows.shape != shape or not np.can_cast(rows.dtype, method.row_dtype, "same_kind"):
        wanted = f"{np.dtype(method.row_dtype)} {shape}"
        raise MethodError(f"the method {method.name} gave rows of {rows.dtype} {rows.shape}, not {wanted}")
    with np.errstate(all="ignore"):
        rows = np.ascontiguousarray(rows, method.row_dtype)
        if not np.isfinite(method.as_floats(rows)).all():
            raise MethodError(f"the method {method.name} gave a row with numbers that are not finite")
    return rows


def checked_weights(method: Method[Any], weights: Sequence[float] | None) -> Weights | None:
    """`weights` scaled to sum to 1, or the method's own."""
    if weights is None:
        return method.default_weights
    if method.default_weights is None:
        raise ArgumentError(f"the method {method.name} has no macro and micro parts to weigh")
    try:
        numbers = [float(weight) for weight, _ in zip(weights, method.parts, strict=True)]
    except (TypeError, ValueError):
        count = "two" if len(method.parts) == 2 else len(method.parts)
        raise ArgumentError(f"weights must be {count} numbers, {' and '.join(method.parts)}, not {weights!r}") from None
    if not (all(number >= 0 for number in numbers) and 0 < sum(numbers) < math.inf):
        given, every = ":".join(f"{number:g}" for number in numbers), "both" if len(numbers) == 2 else "all"
        raise ArgumentError(f"weights must be finite, not negative and not {every} zero; got {given}")
    return tuple(number / sum(numbers) for number in numbers)
