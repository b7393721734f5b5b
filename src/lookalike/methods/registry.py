"""Methods, found by name and version, and imported only when used."""

import logging
import re
from functools import cache
from importlib import import_module
from typing import Any

from lookalike.common.text import one_line
from lookalike.errors import ArgumentError, UnavailableError, VocabularyError
from lookalike.methods.protocol import Method, Model
from lookalike.methods.vocabulary import Vocabulary, built_in_vocabulary

log = logging.getLogger(__name__)

BUILT_IN = {
    "dense": {1: "dense.method:FirstDense", 2: "dense.method:Dense"},
    "paper": {1: "paper.method:Paper"},
    "sift": {1: "baselines.sift:Sift"},
    "sift-color": {1: "baselines.sift_color:SiftColor"},
    "dcd": {1: "baselines.dcd:Dcd"},
    "lba": {1: "baselines.lba:Lba"},
    "dino": {1: "neural.dino:Dino"},
    "hybrid": {1: "neural.hybrid:Hybrid"},
}
"""By name, then by version. A released version is never taken out."""
DEFAULT_METHOD = "dense"
PAPER_COMPARISON = ("sift", "sift-color", "dcd", "lba", "paper")
"""The columns of the paper's Table 2."""
ENTRY_POINTS = "lookalike.methods"

_RESERVED = (*BUILT_IN, "keypoints", "text", "demo")
"""Other sets of descriptors, and the demo's index, have the last three names."""
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")  # It also names the default index's folder.


def versions_of(name: str) -> list[int]:
    """The oldest first; none if there is no such method."""
    return sorted(BUILT_IN[name] if name in BUILT_IN else _plug_ins().get(name, {}))


def check_method_name(name: str) -> str:
    if not versions_of(name):
        raise ArgumentError(f"there is no method {name!r}; choose one of {', '.join([*BUILT_IN, *_plug_ins()])}")
    return name


def method_class(name: str, version: int | None = None) -> type[Method[Any]]:
    """The newest version, unless one is asked for."""
    if version is None:
        _plug_ins()  # Whoever chooses a method should hear of those that are installed but broken.
        version = versions_of(check_method_name(name))[-1]
    if version not in versions_of(name):
        raise UnavailableError(f"version {version} of the method {name} is not installed; install the package with it")
    if name not in BUILT_IN:
        return _plug_ins()[name][version]
    module, _, attribute = BUILT_IN[name][version].partition(":")
    found: type[Method[Any]] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return found


def load_method(
    name: str, vocabulary: Vocabulary | None = None, model: Model | None = None, version: int | None = None
) -> Method[Any]:
    """With its built-in vocabulary and default model, unless others are given. A vocabulary decides the version."""
    if vocabulary and version is None:
        fitting = (
            each for each in versions_of(name) if method_class(name, each).vocabulary_version == vocabulary.version
        )
        version = max(fitting, default=None)
    cls = method_class(name, version)
    if vocabulary and vocabulary.kind != cls.vocabulary_kind:
        raise VocabularyError(f"that vocabulary is for the method {vocabulary.kind}, not {name}")
    if vocabulary and vocabulary.version > max(versions_of(vocabulary.kind), default=vocabulary.version):
        raise VocabularyError(f"that vocabulary is for a newer version of {vocabulary.kind}; upgrade Lookalike")
    if model and not cls.default_model:
        raise ArgumentError(f"the method {name} uses no model; dino and hybrid do")
    if cls.vocabulary_kind:
        vocabulary = vocabulary or built_in_vocabulary(cls.vocabulary_kind, cls.vocabulary_version)
    if cls.default_model:
        model = model or Model(cls.default_model)
    return cls(vocabulary, model) if vocabulary or model else cls()


@cache
def _plug_ins() -> dict[str, dict[int, type[Method[Any]]]]:
    from importlib.metadata import entry_points

    found: dict[str, dict[int, type[Method[Any]]]] = {}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            cls = _checked(point.load())
            if found.setdefault(cls.name, {}).setdefault(cls.version, cls) is not cls:
                raise ValueError(f"another plug-in has version {cls.version} of {cls.name}")
        except (Exception, SystemExit) as error:  # Another package's import may do anything.
            log.warning("the plug-in %s (%s) is left out: %s", point.name, point.value, one_line(error))
    return found


def _checked(cls: object) -> type[Method[Any]]:
    if not (isinstance(cls, type) and issubclass(cls, Method)):
        raise TypeError("it is not a subclass of lookalike.Method")
    if cls.__abstractmethods__:
        raise TypeError(f"it lacks {', '.join(sorted(cls.__abstractmethods__))}")
    if not _NAME.fullmatch(cls.name) or cls.name in _RESERVED:
        raise ValueError(f"the name {cls.name!r} is taken, or has more than letters, digits, dots and dashes")
    if not isinstance(cls.version, int):
        raise TypeError("its version is not an integer")
    return cls
