"""Numba's cache of machine code, made safe against upgrades and damage.

Numba's own notices neither a change in another file whose functions or constants a kernel uses, nor a damaged entry.
It has no public way to replace its cache, so all that touches its private parts is here, under `test_cache.py`.
"""

import inspect
import logging
import pickle
import zlib
from collections.abc import Callable
from typing import Any

import llvmlite
import numpy as np
from numba.core import caching, config
from numba.core.caching import FunctionCache, IndexDataCacheFile

from lookalike.common.sources import sources_checksum
from lookalike.kernels.first_run import note_compiling

log = logging.getLogger(__name__)

_FOLDERS_WITH_KERNELS = ("kernels", "ranking", "methods", "matching", "duplicates/compare/pixels")


def keep_machine_code(dispatcher: Any, function: Callable[..., Any]) -> None:
    try:
        dispatcher._cache = _KernelCache(function)
    except RuntimeError as error:  # The source is not in a file.
        log.info("%s will be compiled in every run: %s", function.__name__, error)


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The last resort. Numba's own refuse a folder that cannot be written, though it may hold the code."""

    def ensure_cache_path(self) -> None:
        pass


class _Implementation(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    _impl_class = _Implementation

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        sources = sources_checksum(*_FOLDERS_WITH_KERNELS)
        stamp = self._impl.locator.get_source_stamp(), sources, np.__version__, llvmlite.__version__
        self._cache_file = _CheckedFile(self._cache_path, self._impl.filename_base, stamp)
        # Whoever installed the package may have compiled it into a folder that this user can only read.
        first_choice = caching.UserProvidedCacheLocator if config.CACHE_DIR else caching.InTreeCacheLocator
        if (ahead := first_choice(function, inspect.getfile(function)).get_cache_path()) != self._cache_path:
            self._cache_file.fallback = _CheckedFile(ahead, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            code = super().load_overload(signature, context)
        except Exception as error:  # Unpickling damaged bytes raises nearly every type.
            log.info("the cached code of %s is damaged, and is compiled again: %r", self._name, error)
            return None
        if code is None:
            note_compiling(self._py_func.__module__)
        return code

    def save_overload(self, signature: object, code: object) -> None:
        try:
            super().save_overload(signature, code)
        except OSError as error:
            log.info("the code of %s cannot be cached: %s", self._name, error)


class _CheckedFile(IndexDataCacheFile):  # type: ignore[misc]
    """An entry names what it is for, since Numba writes its index first and uses file names again."""

    fallback: "_CheckedFile | None" = None

    def save(self, key: object, data: object) -> None:
        packed = self._dump((key, self._source_stamp, data))
        super().save(key, (zlib.crc32(packed), packed))

    def load(self, key: object) -> object:
        return self._load_own(key) or (self.fallback and self.fallback.load(key))

    def _load_own(self, key: object) -> object:
        checksum, packed = super().load(key) or (None, b"")
        if checksum != zlib.crc32(packed):
            return None
        own_key, stamp, data = pickle.loads(packed)
        return data if (own_key, stamp) == (key, self._source_stamp) else None

    def _load_index(self) -> object:
        try:
            return dict(super()._load_index())
        except Exception:
            return {}
