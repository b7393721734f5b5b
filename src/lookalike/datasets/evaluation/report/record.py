"""What a report is about, and what is needed to repeat it."""

import platform
from dataclasses import asdict, dataclass
from typing import Any

import cv2
import numba
import numpy as np
import PIL

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.protocol import Protocol
from lookalike.datasets.evaluation.trial import Entrant, Trial
from lookalike.version import __version__

TABLE_1_WEIGHTS = ((1.0, 0.0), (0.7, 0.3), (0.5, 0.5), (0.3, 0.7), (0.0, 1.0))


@dataclass(frozen=True)
class Run:
    protocol: Protocol
    settings: dict[str, Any]
    """The arguments of `evaluate` that bear on the figures."""
    table_1: list[Trial]
    """Each method that has macro and micro parts, at each of `TABLE_1_WEIGHTS`."""
    table_2: list[Trial]
    """The methods and weightings that were asked for."""

    @property
    def folder(self) -> LabelledFolder:
        return self.protocol.folder

    @property
    def entrants(self) -> list[Entrant]:
        return list({trial.entrant.name: trial.entrant for trial in self.table_2}.values())


def versions() -> dict[str, str]:
    modules = {"numpy": np, "numba": numba, "opencv": cv2, "pillow": PIL}
    found = {name: module.__version__ for name, module in modules.items()}
    return {"lookalike": __version__, **found, "python": platform.python_version()}


def record(run: Run) -> dict[str, Any]:
    return {
        "folder": str(run.folder.root),
        "pictures": len(run.folder.paths),
        "classes": len(run.folder.classes) * run.folder.has_classes,
        "queries": len(run.protocol.queries),
        "settings": run.settings,
        "methods": [_method_record(entrant) for entrant in run.entrants],
        "versions": versions(),
        "platform": platform.platform(),
        "skipped": [{"path": str(path), "reason": reason} for path, reason in sorted(run.folder.skipped.items())],
    }


def _method_record(entrant: Entrant) -> dict[str, Any]:
    method = entrant.described.method
    return {
        "method": entrant.name,
        "version": method.version,
        "vocabulary": method.vocabulary.digest if method.vocabulary else None,
        "vocabulary_source": entrant.vocabulary_source,
        "model": asdict(method.model) if method.model else None,
        "seconds_per_picture": entrant.described.seconds,
    }
