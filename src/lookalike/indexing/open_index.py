"""Opening or creating an index, and loading the methods that made its sets."""

import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from lookalike.common.paths import UserPath, absolute, as_path, resolved
from lookalike.common.user_folders import data_folder
from lookalike.errors import ArgumentError, StoreError, VocabularyError
from lookalike.matching import KEYPOINTS, KEYPOINTS_VERSION
from lookalike.methods.protocol import Method, Model
from lookalike.methods.registry import (
    BUILT_IN,
    DEFAULT_METHOD,
    TEXT_METHOD,
    TEXT_VERSION,
    check_method_name,
    load_method,
)
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import ProgressCallback
from lookalike.store.errors import damaged
from lookalike.store.records import KEYPOINTS_ROLE, SEARCH_ROLE, DescriptorSet, SetSettings
from lookalike.store.store import Store, create_store, store_exists

if TYPE_CHECKING:
    from lookalike.methods.neural.text import TextMethod


def index_folder(path: UserPath | None, method: str | None) -> Path:
    return as_path(resolved(data_folder() / check_method_name(method or DEFAULT_METHOD) if path is None else path))


def set_of(method: Method[Any], role: str | None) -> DescriptorSet:
    """A set for the method's rows, yet to be added to a catalogue."""
    model, words = method.model, method.vocabulary
    settings = SetSettings(np.dtype(method.row_dtype).str, int(method.row_width), uses_signs=method.uses_signs)
    if model:
        settings = replace(settings, model=model.name, model_digest=model.digest)
    return DescriptorSet(0, role, method.name, method.version, settings, words.digest if words else None)


def method_of(stored: DescriptorSet, vocabulary: Vocabulary | None) -> Method[Any]:
    """The very method that made a set."""
    settings = stored.settings
    model = Model(settings.model, settings.model_digest) if settings.model else None
    method = load_method(stored.method, vocabulary, model, stored.version)
    if (np.dtype(method.row_dtype).str, method.row_width) != (settings.row_dtype, settings.row_width):
        raise StoreError(f"the method {method.name} has other rows than the index, but the same version")
    return method


class OpenIndex:
    """A store, with the arguments that `Index` was given for it."""

    def __init__(
        self,
        path: UserPath | None,
        method: str | None,
        vocabulary: UserPath | None,
        model: UserPath | None,
        keypoints: bool | None,
        readonly: bool,
        progress: ProgressCallback,
        text_model: UserPath | None = None,
        wait: float = 0,
    ) -> None:
        if not (isinstance(wait, int | float) and wait >= 0):
            raise ArgumentError(f"wait must be a number of seconds that is not negative, not {wait!r}")
        self.text_model_name = None if text_model is None else _model_name(text_model)
        self._text: TextMethod | None = None
        self._loading_text = threading.Lock()
        self.wants_keypoints = None if keypoints is None else bool(keypoints)
        self.model_name = None if model is None else _model_name(model)
        words = None if vocabulary is None else Vocabulary.read(absolute(vocabulary))
        name = check_method_name(method) if method is not None else words.kind if words else DEFAULT_METHOD
        folder, made = index_folder(path, name), None
        if not store_exists(folder):
            if readonly:
                raise StoreError(f"there is no index at {folder}")
            made = load_method(name, words, Model(self.model_name) if self.model_name else None)
            self._create(folder, made)
        self.store = Store(folder, readonly, float(wait))
        try:
            with self.store.read() as view:
                stored, keypoints_set = view.search_set, view.keypoints_set
            self.method_name = stored.method
            is_ours = made and set_of(made, SEARCH_ROLE) == replace(stored, id=0, file_stem="")
            self._methods: dict[int, Method[Any]] = {stored.id: made} if made and is_ours else {}
            self._refuse_newer_sets(stored, keypoints_set)
            self._refuse_conflicts(stored, name if made else method, words)
            self.store.migrate_if_possible(progress)
        except BaseException:
            self.store.close()
            raise

    def method(self, of: DescriptorSet) -> Method[Any]:
        """It is loaded on first use, since `info` and `forget` need none."""
        if of.method == TEXT_METHOD:
            return self.text_method(of)
        if of.id not in self._methods:
            if self.model_name and of.role == SEARCH_ROLE:
                of = replace(of, settings=replace(of.settings, model=self.model_name))
            self._methods[of.id] = method_of(of, self.vocabulary(of))
        return self._methods[of.id]

    def search_method(self) -> Method[Any]:
        with self.store.read() as view:
            return self.method(view.search_set)

    def text_method(self, of: DescriptorSet | None) -> "TextMethod":
        """The one that made this set, or that would make a new one."""
        name, digest = (of.settings.model, of.settings.model_digest) if of else (None, None)
        with self._loading_text:
            if not (self._text and self._text.model and digest in (None, self._text.model.digest)):
                model = Model(name, digest) if (name := self.text_model_name or name) else None
                method = load_method(TEXT_METHOD, None, model, of.version if of else TEXT_VERSION)
                self._text = cast("TextMethod", method)
            return self._text

    def vocabulary(self, of: DescriptorSet) -> Vocabulary | None:
        if not of.vocabulary:
            return None
        with self.store.read() as view:
            data = view.vocabulary(of.vocabulary)
        try:
            return Vocabulary.from_bytes(data, "")
        except VocabularyError as error:
            raise damaged(self.store.folder, "its vocabulary cannot be read") from error

    def _create(self, folder: Path, method: Method[Any]) -> None:
        keypoints = DescriptorSet(
            0, KEYPOINTS_ROLE, KEYPOINTS, KEYPOINTS_VERSION, is_wanted=self.wants_keypoints is not False
        )
        words = method.vocabulary.to_bytes() if method.vocabulary else None
        create_store(folder, [(set_of(method, SEARCH_ROLE), words), (keypoints, None)])

    def _refuse_newer_sets(self, *sets: DescriptorSet) -> None:
        """A plug-in's versions are checked when it is loaded, since `info` and `forget` work without it."""
        for stored in sets:
            known = [KEYPOINTS_VERSION] if stored.method == KEYPOINTS else list(BUILT_IN.get(stored.method, ()))
            if not isinstance(stored.version, int) or not stored.method:
                raise damaged(self.store.folder, "its settings are incomplete")
            if known and stored.version not in known:
                what = f"version {stored.version} of {stored.method}"
                if stored.version > max(known):
                    raise StoreError(
                        f"the index {self.store.folder} is from a newer release ({what}); upgrade Lookalike"
                    )
                raise StoreError(f"the index {self.store.folder} has {what}, which no release has had; index again")

    def _refuse_conflicts(self, stored: DescriptorSet, method: str | None, words: Vocabulary | None) -> None:
        way_on = "leave the option out, or use another index"
        if method not in (None, stored.method):
            raise StoreError(f"the index {self.store.folder} uses the method {stored.method}, not {method}; {way_on}")
        if words and words.digest != stored.vocabulary:
            raise StoreError(f"the index {self.store.folder} was made with another vocabulary; {way_on}")
        if self.model_name not in (None, stored.settings.model):
            self.method(stored)  # It takes the same weights under another name, and no others.


def _model_name(model: UserPath) -> str:
    """A folder is made absolute, so that the index finds it from anywhere."""
    return os.fsdecode(resolved(model)) if os.path.isdir(absolute(model)) else os.fspath(model)
