"""An open index: its store, and the method that made its rows."""

import os
from pathlib import Path
from typing import Any

import platformdirs

from lookalike.common.paths import UserPath, absolute, resolved
from lookalike.errors import StoreError
from lookalike.methods import DEFAULT_METHOD, check_method_name, load_method
from lookalike.methods.protocol import Method, Model
from lookalike.methods.vocabulary import Vocabulary
from lookalike.store.records import Settings, as_path
from lookalike.store.store import Store, create_store, store_exists


def home() -> Path:
    """Where the user's default indexes are kept."""
    return absolute(os.environ.get("LOOKALIKE_HOME") or platformdirs.user_data_dir("lookalike", appauthor=False))


def index_folder(path: UserPath | None, method: str | None) -> Path:
    return as_path(resolved(home() / check_method_name(method or DEFAULT_METHOD) if path is None else path))


class Collection:
    """Takes the arguments of `Index`."""

    def __init__(
        self,
        path: UserPath | None,
        method: str | None,
        vocabulary: UserPath | None,
        model: UserPath | None,
        keypoints: bool | None,
        readonly: bool,
    ) -> None:
        self.wants_keypoints = keypoints
        self.model_name = None if model is None else _model_name(model)
        self._method: Method[Any] | None = None
        words = None if vocabulary is None else Vocabulary.read(absolute(vocabulary))
        new_method = check_method_name(method) if method is not None else words.kind if words else DEFAULT_METHOD
        folder = index_folder(path, new_method)
        if not store_exists(folder):
            if readonly:
                raise StoreError(f"there is no index at {folder}")
            self._create(folder, load_method(new_method, words, Model(self.model_name) if self.model_name else None))
        self.store = Store(folder, readonly)
        try:
            self._refuse_conflicts(method, words)
        except BaseException:
            self.store.close()
            raise

    @property
    def method(self) -> Method[Any]:
        """Loaded on first use, since `info` and `forget` need none."""
        if self._method is None:
            self._method = self._load_method()
        return self._method

    def _create(self, folder: Path, method: Method[Any]) -> None:
        from lookalike.matching.keypoints import VERSION  # Only a new index needs it, and it compiles kernels.

        words, model = method.vocabulary, method.model
        settings = Settings(
            method=method.name,
            method_version=method.version,
            row_dtype=method.row_dtype.str,
            row_width=method.row_width,
            vocabulary_digest=words.digest if words else None,
            model=model.name if model else None,
            model_digest=model.digest if model else None,
            keypoints=self.wants_keypoints is not False,
            keypoints_version=VERSION,
            keypoints_missing=self.wants_keypoints is False,
        )
        create_store(folder, settings, words.to_bytes() if words else None)
        self._method = method

    def _refuse_conflicts(self, method: str | None, words: Vocabulary | None) -> None:
        stored, way_on = self.store.settings, "leave the option out, or use another index"
        if method not in (None, stored.method) or (self._method and self._method.name != stored.method):
            raise StoreError(f"the index {self.store.folder} uses the method {stored.method}, not {method}; {way_on}")
        if words and words.digest != stored.vocabulary_digest:
            raise StoreError(f"the index {self.store.folder} was made with another vocabulary; {way_on}")
        if self.model_name not in (None, stored.model):
            self._method = self._load_method()  # It takes the same weights under another name, and no others.

    def _load_method(self) -> Method[Any]:
        stored = self.store.settings
        with self.store.read() as view:
            data = view.vocabulary()
        words = None if data is None else Vocabulary.from_bytes(data, f"the vocabulary in {self.store.folder}")
        name = self.model_name or stored.model
        method = load_method(stored.method, words, Model(name, stored.model_digest) if name else None)
        if method.version != stored.method_version:
            raise StoreError(f"the index {self.store.folder} is from a newer release; upgrade Lookalike")
        return method


def _model_name(model: UserPath) -> str:
    """A folder is made absolute, so that the index finds it from anywhere."""
    return os.fsdecode(resolved(model)) if absolute(model).is_dir() else os.fspath(model)
