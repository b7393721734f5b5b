"""A model's graph, loaded into ONNX Runtime."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import onnxruntime

from lookalike.common.text import one_line
from lookalike.errors import UnavailableError
from lookalike.methods.neural.built import built_once
from lookalike.methods.neural.devices import (
    CPU,
    CPU_PROVIDER,
    Device,
    Products,
    choose_device,
    quickest_products,
    unusable,
)
from lookalike.ranking.compact import Floats

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph

log = logging.getLogger(__name__)

_GRAPH = "graph.onnx"
_ONLY_FATAL_MESSAGES = 4


class Network:
    """Safe across threads. On the CPU each caller keeps to its own core."""

    def __init__(
        self, name: str, build: Callable[["Graph"], str], *, exact: bool = False, is_for_queries: bool = False
    ) -> None:
        """`name` stands for all that decides the graph. An `exact` one multiplies in floats.

        One that `is_for_queries` stays on the CPU and starts at once, since it may be run only one time.
        """
        self._name, self._build, self._exact, self._is_for_queries = name, build, exact, is_for_queries
        self.device = CPU if is_for_queries else choose_device(onnxruntime.get_available_providers())
        try:
            self._session = self._start(self.device)
        except UnavailableError as error:
            if self.device == CPU or self.device.is_named:
                raise
            log.warning("the model runs on the CPU, since %s", error)
            self.device, self._session = CPU, self._start(CPU)

    def run(self, inputs: Mapping[str, Floats]) -> Floats:
        """One vector."""
        try:
            vector: Floats = self._session.run(None, inputs)[0][0]
        except Exception as error:  # Its errors have no common base.
            raise self._failure(self.device, one_line(error)) from error
        return vector

    def _start(self, device: Device) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ONLY_FATAL_MESSAGES
        options.enable_mem_pattern = False  # DirectML refuses it, and shapes vary.
        options.add_session_config_entry("session.disable_prepacking", str(int(self._is_for_queries)))
        file = self._graph(Products.FLOATS if self._exact else quickest_products(device))
        providers = [*[(device.provider, device.options)] * (device != CPU), CPU_PROVIDER]
        try:
            session = onnxruntime.InferenceSession(file, options, providers, enable_fallback=0)
        except Exception as error:
            raise self._failure(device, one_line(error)) from error
        if device.provider not in session.get_providers():
            raise self._failure(device, "its libraries did not load")
        return session

    def _graph(self, products: Products) -> Path:
        def write(folder: Path) -> None:
            from lookalike.methods.neural.graph import Graph

            with (folder / "weights.bin").open("wb") as weights:
                graph = Graph(weights, products)
                graph.save(self._build(graph), folder / _GRAPH)
                weights.flush()
                os.fsync(weights.fileno())

        return built_once(f"{self._name}-{products.value}", write) / _GRAPH

    @staticmethod
    def _failure(device: Device, cause: str) -> UnavailableError:
        return (
            UnavailableError(f"ONNX Runtime cannot run the model: {cause}")
            if device == CPU
            else unusable(device.name, cause)
        )
