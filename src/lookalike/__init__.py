"""Find pictures by their look. The names here are the whole public API; submodules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from lookalike.errors import (
    ArgumentError,
    IndexBusyError,
    LookalikeError,
    MethodError,
    PictureError,
    StoreError,
    UnavailableError,
    VocabularyError,
)
from lookalike.filters import Filter
from lookalike.results import (
    AddReport,
    DuplicateGroup,
    Entry,
    GroupFile,
    IndexInfo,
    Label,
    Location,
    Match,
    NewFiles,
    Progress,
    TidyReport,
)

if TYPE_CHECKING:
    from lookalike.datasets.audit.results import AuditReport, Leak, WrongLabel
    from lookalike.datasets.audit.run import audit
    from lookalike.datasets.evaluation.results import ClassScores, EvaluationReport, MethodScores
    from lookalike.datasets.evaluation.run import evaluate
    from lookalike.datasets.training import TrainReport, train
    from lookalike.index import Index
    from lookalike.media.decode import decode
    from lookalike.media.picture import Picture
    from lookalike.media.walk import list_pictures
    from lookalike.methods.protocol import Method
    from lookalike.search.explain import Explanation, explain
    from lookalike.search.words.matches import TextMatches

__version__ = "1.1.0"

__all__ = [
    "AddReport",
    "ArgumentError",
    "AuditReport",
    "ClassScores",
    "DuplicateGroup",
    "Entry",
    "EvaluationReport",
    "Explanation",
    "Filter",
    "GroupFile",
    "Index",
    "IndexBusyError",
    "IndexInfo",
    "Label",
    "Leak",
    "Location",
    "LookalikeError",
    "Match",
    "Method",
    "MethodError",
    "MethodScores",
    "NewFiles",
    "Picture",
    "PictureError",
    "Progress",
    "StoreError",
    "TextMatches",
    "TidyReport",
    "TrainReport",
    "UnavailableError",
    "VocabularyError",
    "WrongLabel",
    "audit",
    "decode",
    "evaluate",
    "explain",
    "list_pictures",
    "train",
]

# Imported on first use, since they bring NumPy, OpenCV and Numba with them.
_MODULES = {
    "AuditReport": "datasets.audit.results",
    "ClassScores": "datasets.evaluation.results",
    "EvaluationReport": "datasets.evaluation.results",
    "Explanation": "search.explain",
    "Index": "index",
    "Leak": "datasets.audit.results",
    "Method": "methods.protocol",
    "MethodScores": "datasets.evaluation.results",
    "Picture": "media.picture",
    "TextMatches": "search.words.matches",
    "TrainReport": "datasets.training",
    "WrongLabel": "datasets.audit.results",
    "audit": "datasets.audit.run",
    "decode": "media.decode",
    "evaluate": "datasets.evaluation.run",
    "explain": "search.explain",
    "list_pictures": "media.walk",
    "train": "datasets.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
