"""Find pictures by their look. The names here are the whole public API; submodules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from lookalike.errors import (
    ArgumentError,
    IndexBusyError,
    LookalikeError,
    PictureError,
    StoreError,
    UnavailableError,
    VocabularyError,
)
from lookalike.results import AddReport, DuplicateGroup, IndexInfo, Location, Match, Progress

if TYPE_CHECKING:
    from lookalike.evaluation.results import ClassScores, EvaluationReport, MethodScores
    from lookalike.evaluation.run import evaluate
    from lookalike.explaining import Explanation, explain
    from lookalike.index import Index
    from lookalike.training import TrainReport, train

__version__ = "1.0.0"

__all__ = [
    "AddReport",
    "ArgumentError",
    "ClassScores",
    "DuplicateGroup",
    "EvaluationReport",
    "Explanation",
    "Index",
    "IndexBusyError",
    "IndexInfo",
    "Location",
    "LookalikeError",
    "Match",
    "MethodScores",
    "PictureError",
    "Progress",
    "StoreError",
    "TrainReport",
    "UnavailableError",
    "VocabularyError",
    "evaluate",
    "explain",
    "train",
]

# Imported on first use, since they bring NumPy, OpenCV and Numba with them.
_MODULES = {
    "ClassScores": "evaluation.results",
    "EvaluationReport": "evaluation.results",
    "Explanation": "explaining",
    "Index": "index",
    "MethodScores": "evaluation.results",
    "TrainReport": "training",
    "evaluate": "evaluation.run",
    "explain": "explaining",
    "train": "training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
