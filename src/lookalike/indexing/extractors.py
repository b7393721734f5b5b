"""What makes the descriptors of each kind of set. A new kind is one class here, and its place in `_EXTRACTORS`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from lookalike.errors import StoreError, UnavailableError
from lookalike.matching import DEFAULT_POINTS, KEYPOINTS_VERSION
from lookalike.media.stills import Still
from lookalike.methods.flaws import FLAWS_VERSION
from lookalike.methods.protocol import Method, Model, checked_rows
from lookalike.methods.registry import BUILT_IN, load_method
from lookalike.methods.vocabulary import Vocabulary
from lookalike.store.records import FLAWS_ROLE, DescriptorSet, SetSettings

if TYPE_CHECKING:
    from lookalike.methods.neural.text import TextModel


class Extractor(ABC):
    """Safe across threads."""

    name: ClassVar[str]
    """As the catalogue has it."""
    batch_size = 0
    """How many pictures it is best given at once; 0 if that makes no difference."""
    vocabulary: Vocabulary | None = None

    @classmethod
    @abstractmethod
    def load(cls, of: DescriptorSet, vocabulary: Vocabulary | None) -> Self:
        """The very one that made the set."""

    @staticmethod
    def versions(of: DescriptorSet) -> Sequence[int]:
        """Those that this release can run; none if only loading tells."""
        return ()

    @abstractmethod
    def extract(self, stills: Sequence[Still]) -> list[bytes]:
        """One descriptor for each."""


ExtractorFor = Callable[[DescriptorSet], Extractor]


class MethodExtractor(Extractor):
    """The rows that a search by example compares."""

    name = "method"

    def __init__(self, method: Method[Any]) -> None:
        self.method, self.batch_size, self.vocabulary = method, method.batch_size, method.vocabulary

    @classmethod
    def load(cls, of: DescriptorSet, vocabulary: Vocabulary | None) -> Self:
        method = load_method(of.name, vocabulary, model_of(of), of.version)
        if (np.dtype(method.row_dtype).str, method.row_width) != (of.settings.row_dtype, of.settings.row_width):
            raise StoreError(f"the method {method.name} has other rows than the index, but the same version")
        return cls(method)

    @staticmethod
    def versions(of: DescriptorSet) -> Sequence[int]:
        return list(BUILT_IN.get(of.name, ()))

    def new_set(self, role: str) -> DescriptorSet:
        method, digest = self.method, self.vocabulary.digest if self.vocabulary else None
        settings = _row_settings(np.dtype(method.row_dtype), method.row_width, method.model, method.uses_signs)
        return DescriptorSet(0, role, self.name, method.name, method.version, settings, digest)

    def extract(self, stills: Sequence[Still]) -> list[bytes]:
        return [row.tobytes() for row in checked_rows(self.method, [each.picture.pixels for each in stills])]


class KeypointExtractor(Extractor):
    """The keypoints and the thumbnail, for `locate` and `duplicates`."""

    name = "keypoints"

    def __init__(self, points: int) -> None:
        self._points = points

    @classmethod
    def load(cls, of: DescriptorSet, vocabulary: Vocabulary | None) -> Self:
        return cls(of.settings.points or DEFAULT_POINTS)

    @staticmethod
    def versions(of: DescriptorSet) -> Sequence[int]:
        return [KEYPOINTS_VERSION]

    def extract(self, stills: Sequence[Still]) -> list[bytes]:
        from lookalike.matching.keypoints import extract

        return [
            extract(each.picture, self._points, is_frame=each.place.time is not None, moments=each.moments)
            for each in stills
        ]


class FlawExtractor(Extractor):
    """Sharpness and exposure, for `flaws`. The first byte says whether the file is damaged."""

    name = "flaws"

    @classmethod
    def load(cls, of: DescriptorSet, vocabulary: Vocabulary | None) -> Self:
        if of.version != FLAWS_VERSION:
            raise UnavailableError(f"version {of.version} of the measures of flaws needs a newer Lookalike")
        return cls()

    @classmethod
    def new_set(cls) -> DescriptorSet:
        return DescriptorSet(0, FLAWS_ROLE, cls.name, None, FLAWS_VERSION)

    def extract(self, stills: Sequence[Still]) -> list[bytes]:
        from lookalike.methods.flaws.measures import measure

        return [bytes([each.is_damaged]) + measure(each.picture.pixels) for each in stills]


class TextExtractor(Extractor):
    """The rows that a text search compares."""

    name = "text"
    batch_size = 4

    def __init__(self, model: "TextModel") -> None:
        self.model = model

    @classmethod
    def load(cls, of: DescriptorSet, vocabulary: Vocabulary | None) -> Self:
        from lookalike.methods.neural.text import TextModel

        if of.version != TextModel.version:
            raise UnavailableError(f"version {of.version} of the rows for text search needs a newer Lookalike")
        return cls(TextModel(model_of(of)))

    def new_set(self, role: str) -> DescriptorSet:
        settings = _row_settings(np.dtype(np.int8), self.model.layout.row_width, self.model.model)
        return DescriptorSet(0, role, self.name, None, self.model.version, settings, is_wanted=False)

    def extract(self, stills: Sequence[Still]) -> list[bytes]:
        return [row.tobytes() for row in self.model.describe([each.picture.pixels for each in stills])]


_EXTRACTORS: list[type[Extractor]] = [MethodExtractor, KeypointExtractor, FlawExtractor, TextExtractor]


def extractor_class(of: DescriptorSet) -> type[Extractor]:
    if found := next((each for each in _EXTRACTORS if each.name == of.extractor), None):
        return found
    raise UnavailableError(f"the index has descriptors ({of.extractor}) that need a newer Lookalike")


def model_of(of: DescriptorSet) -> Model | None:
    return Model(of.settings.model, of.settings.model_digest) if of.settings.model else None


def _row_settings(dtype: np.dtype[Any], width: int, model: Model | None, uses_signs: bool = False) -> SetSettings:
    name, digest = (model.name, model.digest) if model else (None, None)
    return SetSettings(dtype.str, int(width), name, digest, uses_signs)
