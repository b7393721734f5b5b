"""Vocabularies, and the `.npz` files that hold them."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import Any, Self

import numpy as np
from blake3 import blake3
from numpy.typing import DTypeLike, NDArray

from lookalike.errors import VocabularyError

FORMAT_VERSION = 1
MAX_BYTES = 256 * 2**20
_HEADER = "header"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The named arrays that a method has learnt."""

    kind: str
    """The name of the method that trained it."""
    arrays: Mapping[str, NDArray[Any]]
    statistics: Mapping[str, int | float]
    """Facts about the training, for people to read. They are not part of the digest."""
    version: int = 1
    """Of the method that trained it."""

    @cached_property
    def digest(self) -> str:
        hasher = blake3(self.kind.encode())
        for name, array in sorted(self.arrays.items()):
            hasher.update(f"{name} {array.dtype.str} {array.shape}".encode())
            hasher.update(array.tobytes())
        return hasher.hexdigest(16)

    def array(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """The array `name`, checked, since kernels trust their inputs."""
        array = self.arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            raise VocabularyError(f"the {self.kind} vocabulary is damaged: {name} must be finite, with shape {shape}")
        return np.ascontiguousarray(array, dtype)

    def to_bytes(self) -> bytes:
        header = {"format_version": FORMAT_VERSION, "kind": self.kind, "version": self.version}
        header["statistics"] = dict(self.statistics)
        members: dict[str, Any] = {_HEADER: np.array(json.dumps(header)), **self.arrays}
        buffer = io.BytesIO()
        np.savez(buffer, **members)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> Self:
        """`origin` names the source in error messages."""
        try:
            if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
                raise ValueError("too large")
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as file:
                header = json.loads(str(file[_HEADER]))
                if header["format_version"] > FORMAT_VERSION:
                    raise VocabularyError(f"{origin} is from a newer release; upgrade Lookalike")
                arrays = {name: np.asarray(file[name]) for name in file.files if name != _HEADER}
                return cls(str(header["kind"]), arrays, dict(header["statistics"]), int(header.get("version", 1)))
        except (ValueError, KeyError, TypeError, EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            raise VocabularyError(f"{origin} is not a Lookalike vocabulary; make one with `lookalike train`") from error

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls.from_bytes(file.read(MAX_BYTES), path)
        except OSError as error:
            raise VocabularyError(f"cannot read the vocabulary {path}: {error.strerror}") from error


@cache
def built_in_vocabulary(kind: str, version: int = 1) -> Vocabulary:
    file = resources.files("lookalike.methods") / "vocabularies" / f"{kind}-{version}.npz"
    return Vocabulary.from_bytes(file.read_bytes(), file)
