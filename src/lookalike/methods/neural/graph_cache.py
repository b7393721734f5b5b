"""Graphs are built at first use, and kept by the digest of their weights. One appears whole or not at all."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from lookalike.common.user_folders import data_folder, make_private_folder
from lookalike.methods.neural.checkpoint import file_digest
from lookalike.methods.neural.devices import Products

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph, Value

GRAPH_VERSION = 1
"""Raise it with any change to what is built."""
_GRAPH, _WEIGHTS, _DIGESTS = "graph.onnx", "weights.bin", "digests"

Build = Callable[["Graph"], "Value"]


def cached_graph(name: str, products: Products, build: Build, folder: Path | None = None) -> Path:
    """The file of the graph that `name` stands for. A damaged one is built again. Raises `OSError`."""
    home = (folder or data_folder() / "model graphs") / f"{name}-{products.value}-{GRAPH_VERSION}"
    if not _is_sound(home):
        make_private_folder(home.parent)
        with FileLock(f"{home}.lock"):
            if not _is_sound(home):
                _build(home, products, build)
    return home / _GRAPH


def _is_sound(home: Path) -> bool:
    with suppress(OSError):
        return (home / _DIGESTS).read_bytes() == _digests(home)
    return False


def _build(home: Path, products: Products, build: Build) -> None:
    from lookalike.methods.neural.graph import Graph

    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(exist_ok=True)
    try:
        with (home / _WEIGHTS).open("wb") as weights:
            graph = Graph(weights, products)
            graph.save(build(graph), home / _GRAPH)
            weights.flush()
            os.fsync(weights.fileno())
        (home / _DIGESTS).write_bytes(_digests(home))  # Until now it is not sound, so a kill leaves nothing in use.
    except BaseException:
        shutil.rmtree(home, ignore_errors=True)
        raise


def _digests(home: Path) -> bytes:
    return " ".join(file_digest(home / name) for name in (_GRAPH, _WEIGHTS)).encode()
