"""What a family of models says of itself, so that its files can be found and checked without loading it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from lookalike.media.picture import Pixels
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import Floats

CONFIG = "config.json"
WEIGHTS = "model.safetensors"


class Family(NamedTuple):
    title: str
    example: str
    """The default model."""
    option: str
    """The flag that names another."""
    way_to_change: str
    """How an index comes to use other weights."""
    files: tuple[str, ...] = (CONFIG, WEIGHTS)


class Architecture(ABC):
    family: ClassVar[Family]
    layers: int

    @classmethod
    @abstractmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """A model of another kind raises `ValueError`, `TypeError` or `KeyError`."""

    @abstractmethod
    def tensor_shapes(self) -> dict[str, list[int]]:
        """Every tensor that is read."""

    @abstractmethod
    def inputs(self, pixels: Pixels) -> dict[str, Floats]:
        """What its graph takes for a picture."""

    def plain_name(self, tensor: str) -> str:
        """What a tensor of the file is called in `tensor_shapes`."""
        return tensor


Shape = TypeVar("Shape", bound=Architecture)


@dataclass(frozen=True)
class Checkpoint(Generic[Shape]):
    model: Model
    """With its full name and its digest."""
    files: dict[str, Path]
    architecture: Shape
