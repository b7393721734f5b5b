"""Opening or creating an index, and loading what made its sets."""

import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from lookalike.common.paths import UserPath, absolute, as_path, resolved
from lookalike.common.user_folders import data_folder
from lookalike.errors import ArgumentError, StoreError, VocabularyError
from lookalike.indexing.extractors import (
    Extractor,
    FlawExtractor,
    KeypointExtractor,
    MethodExtractor,
    TextExtractor,
    extractor_class,
)
from lookalike.matching import KEYPOINTS_VERSION
from lookalike.methods.downloads import reporting_downloads
from lookalike.methods.protocol import Method, Model
from lookalike.methods.registry import (
    DEFAULT_METHOD,
    check_method_name,
    load_method,
)
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import ProgressCallback
from lookalike.store.errors import damaged
from lookalike.store.records import KEYPOINTS_ROLE, SEARCH_ROLE, TEXT_ROLE, DescriptorSet
from lookalike.store.store import Store, create_store, store_exists


def index_folder(path: UserPath | None, method: str | None) -> Path:
    return as_path(resolved(data_folder() / check_method_name(method or DEFAULT_METHOD) if path is None else path))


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
        self._text: TextExtractor | None = None
        self._loading_text = threading.Lock()
        self.wants_keypoints = None if keypoints is None else bool(keypoints)
        self.model_name = None if model is None else _model_name(model)
        given = None if vocabulary is None else Vocabulary.read(absolute(vocabulary))
        name = check_method_name(method) if method is not None else given.kind if given else DEFAULT_METHOD
        folder, made = index_folder(path, name), None
        if not store_exists(folder):
            if readonly:
                raise StoreError(f"there is no index at {folder}")
            with reporting_downloads(progress):
                made = MethodExtractor(load_method(name, given, Model(self.model_name) if self.model_name else None))
            self._create(folder, made)
        self.store = Store(folder, readonly, float(wait))
        try:
            with self.store.read() as view:
                stored, keypoints_set = view.sets.search, view.sets.keypoints
            self.method_name = stored.name
            is_ours = made and made.new_set(SEARCH_ROLE) == replace(stored, id=0, file_stem="")
            self._extractors: dict[int, Extractor] = {stored.id: made} if made and is_ours else {}
            self._refuse_newer_sets(stored, keypoints_set)
            self._refuse_conflicts(stored, name if made else method, given)
            self.store.migrate_if_possible(progress)
        except BaseException:
            self.store.close()
            raise

    def extractor(self, of: DescriptorSet) -> Extractor:
        """It is loaded on first use, since `info` and `forget` need none."""
        if of.extractor == TextExtractor.name:
            return self.text_extractor(of)
        if of.id not in self._extractors:
            if self.model_name and of.role == SEARCH_ROLE:
                of = replace(of, settings=replace(of.settings, model=self.model_name))
            self._extractors[of.id] = extractor_class(of).load(of, self.vocabulary(of))
        return self._extractors[of.id]

    def method(self, of: DescriptorSet) -> Method[Any]:
        return cast(MethodExtractor, self.extractor(of)).method

    def search_method(self) -> Method[Any]:
        with self.store.read() as view:
            return self.method(view.sets.search)

    def text_extractor(self, of: DescriptorSet | None) -> TextExtractor:
        """The one that made this set, or that would make a new one. A search may need it before there is a set."""
        from lookalike.methods.neural.text import TextModel

        of = of or DescriptorSet(0, TEXT_ROLE, TextExtractor.name, None, TextModel.version)
        with self._loading_text:
            if not (self._text and of.settings.model_digest in (None, self._text.model.model.digest)):
                named = replace(of.settings, model=self.text_model_name or of.settings.model)
                self._text = TextExtractor.load(replace(of, settings=named), None)
            return self._text

    def vocabulary(self, of: DescriptorSet) -> Vocabulary | None:
        if not of.vocabulary:
            return None
        with self.store.read() as view:
            data = view.sets.vocabulary(of.vocabulary)
        try:
            return Vocabulary.from_bytes(data, "")
        except VocabularyError as error:
            raise damaged(self.store.folder, "its vocabulary cannot be read") from error

    def _create(self, folder: Path, rows: MethodExtractor) -> None:
        keypoints = DescriptorSet(
            0,
            KEYPOINTS_ROLE,
            KeypointExtractor.name,
            None,
            KEYPOINTS_VERSION,
            is_wanted=self.wants_keypoints is not False,
        )
        given = rows.vocabulary.to_bytes() if rows.vocabulary else None
        create_store(folder, [(rows.new_set(SEARCH_ROLE), given), (keypoints, None), (FlawExtractor.new_set(), None)])

    def _refuse_newer_sets(self, *sets: DescriptorSet) -> None:
        """A plug-in's versions are checked when it is loaded, since `info` and `forget` work without it."""
        for stored in sets:
            known = extractor_class(stored).versions(stored)
            if not isinstance(stored.version, int) or (stored.role == SEARCH_ROLE and not stored.method):
                raise damaged(self.store.folder, "its settings are incomplete")
            if known and stored.version not in known:
                what = f"version {stored.version} of {stored.name}"
                if stored.version > max(known):
                    raise StoreError(
                        f"the index {self.store.folder} is from a newer release ({what}); upgrade Lookalike"
                    )
                raise StoreError(f"the index {self.store.folder} has {what}, which no release has had; index again")

    def _refuse_conflicts(self, stored: DescriptorSet, method: str | None, given: Vocabulary | None) -> None:
        way_on = "leave the option out, or use another index"
        if method not in (None, stored.method):
            raise StoreError(f"the index {self.store.folder} uses the method {stored.method}, not {method}; {way_on}")
        if given and given.digest != stored.vocabulary:
            raise StoreError(f"the index {self.store.folder} was made with another vocabulary; {way_on}")
        if self.model_name not in (None, stored.settings.model):
            self.method(stored)  # It takes the same weights under another name, and no others.


def _model_name(model: UserPath) -> str:
    """A folder is made absolute, so that the index finds it from anywhere."""
    return os.fsdecode(resolved(model)) if os.path.isdir(absolute(model)) else os.fspath(model)
