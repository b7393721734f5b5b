"""Methods, found by name and imported only when used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lookalike.errors import ArgumentError, VocabularyError

if TYPE_CHECKING:
    from lookalike.methods.protocol import Method, Model
    from lookalike.methods.vocabulary import Vocabulary

_CLASSES = {
    "dense": "dense.method:Dense",
    "paper": "paper.method:Paper",
    "sift": "baselines.sift:Sift",
    "sift-color": "baselines.sift_color:SiftColor",
    "dcd": "baselines.dcd:Dcd",
    "lba": "baselines.lba:Lba",
    "dino": "neural.dino:Dino",
    "hybrid": "neural.hybrid:Hybrid",
}
METHOD_NAMES = tuple(_CLASSES)
DEFAULT_METHOD = "dense"
PAPER_COMPARISON = ("sift", "sift-color", "dcd", "lba", "paper")
"""The columns of the paper's Table 2."""


def check_method_name(name: str) -> str:
    if name not in METHOD_NAMES:
        raise ArgumentError(f"there is no method {name!r}; choose one of {', '.join(METHOD_NAMES)}")
    return name


def method_class(name: str) -> "type[Method[Any]]":
    module, _, attribute = _CLASSES[check_method_name(name)].partition(":")
    found: type[Method[Any]] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found


def load_method(name: str, vocabulary: "Vocabulary | None" = None, model: "Model | None" = None) -> "Method[Any]":
    """The method `name`, with its built-in vocabulary and default model unless others are given."""
    # Imported here so that the names above cost `lookalike --help` nothing.
    from lookalike.methods.protocol import Model
    from lookalike.methods.vocabulary import built_in_vocabulary

    cls = method_class(name)
    if vocabulary and vocabulary.kind != cls.vocabulary_kind:
        raise VocabularyError(f"that vocabulary is for the method {vocabulary.kind}, not {name}")
    if model and not cls.default_model:
        raise ArgumentError(f"the method {name} uses no model; dino and hybrid do")
    if cls.vocabulary_kind:
        vocabulary = vocabulary or built_in_vocabulary(cls.vocabulary_kind)
    if cls.default_model:
        model = model or Model(cls.default_model)
    return cls(vocabulary, model)
