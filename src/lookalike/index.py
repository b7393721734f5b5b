"""The public face of an index."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lookalike.collection import Collection
from lookalike.common.paths import UserPath
from lookalike.common.threads import ordered_map
from lookalike.drawing.result_list import ResultList
from lookalike.errors import ArgumentError
from lookalike.media import Region, Source, decode
from lookalike.results import AddReport, DuplicateGroup, IndexInfo, Location, Match, ProgressCallback, ignore_progress
from lookalike.search import summary
from lookalike.search.by_example import checked_top, search
from lookalike.search.scope import Folders

# `add`, `locate` and `duplicates` import their code when called, so that a search starts sooner.


class Index:
    """Pictures that can be searched by example. Safe across threads; any number of readers, one writer at a time.

    `path` is a folder, which is created if need be; None is the user's default index for the method. For the other
    settings, None means what the index already has, or the default for a new one.
    """

    def __init__(
        self,
        path: UserPath | None = None,
        *,
        method: str | None = None,
        vocabulary: UserPath | None = None,
        model: UserPath | None = None,
        keypoints: bool | None = None,
        readonly: bool = False,
    ) -> None:
        self._collection = Collection(path, method, vocabulary, model, keypoints, readonly)
        self._store = self._collection.store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._store.read() as view:
            return view.file_count()

    def __repr__(self) -> str:
        return f"Index({str(self._store.folder)!r}, method={self._store.settings.method!r})"

    def close(self) -> None:
        self._store.close()

    def add(
        self,
        *paths: UserPath,
        exclude: str | Iterable[str] = (),
        max_pixels: int | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: ProgressCallback | None = None,
    ) -> AddReport:
        """Add folders or files, and bring them up to date. With no paths, do so for all that was added before.

        A folder remembers `exclude` (globs) and `max_pixels` until they are given anew; `exclude=[""]` clears it.
        Pictures are described on `workers` threads, or on `executor`, whose size `workers` then states.
        """
        from lookalike.indexing.run import Request, add

        collection = self._collection
        globs = [exclude] if isinstance(exclude, str) else list(exclude or ())
        request = Request(
            paths,
            tuple(filter(None, globs)) if globs else None,
            max_pixels,
            workers,
            executor,
            progress or ignore_progress,
            collection.wants_keypoints,
            collection.model_name,
        )
        return add(self._store, lambda: collection.method, request)

    def forget(self, *paths: UserPath) -> int:
        """Take files or folders out until they are added by name, and return how many entries went."""
        from lookalike.indexing.forget import forget

        return forget(self._store, paths)

    def search(
        self,
        query: Source | Sequence[Source],
        *,
        top: int = 10,
        region: Region | None = None,
        unlike: Source | Sequence[Source] = (),
        within: Folders | None = None,
        weights: Sequence[float] | None = None,
    ) -> list[Match]:
        """The pictures most like `query`, best first. A picture is a path, a PIL image or an RGB array.

        A list of pictures is one combined query, and `unlike` pushes away from others. `region` (x, y, width, height)
        crops the query. `within` limits the results to folders. `weights` is (macro, micro).
        """
        hits = search(
            self._store,
            self._collection.method,
            _as_list(query),
            top=top,
            region=region,
            unlike=_as_list(unlike),
            within=within,
            weights=weights,
        )
        return ResultList(hit.as_match() for hit in hits)

    def search_many(
        self,
        queries: Iterable[Source | Sequence[Source]],
        *,
        top: int = 10,
        within: Folders | None = None,
        weights: Sequence[float] | None = None,
    ) -> list[list[Match]]:
        """What `search` gives for each query, using all cores."""
        if not isinstance(queries, Iterable) or isinstance(queries, str) or getattr(queries, "ndim", 4) < 4:
            raise ArgumentError("search_many takes a list of queries; use search for one")
        method, top = self._collection.method, checked_top(top)

        def answer(query: Source | Sequence[Source]) -> list[Match]:
            hits = search(self._store, method, _as_list(query), top=top, within=within, weights=weights, workers=1)
            return ResultList(hit.as_match() for hit in hits)

        return list(ordered_map(answer, queries))

    def locate(
        self, query: Source, *, top: int = 10, region: Region | None = None, within: Folders | None = None
    ) -> list[Location]:
        """The pictures in which `query`, or a region of it, is verified to appear: copies first, then objects."""
        from lookalike.search.locate import locate

        return ResultList(locate(self._store, self._collection.method, query, top=top, region=region, within=within))

    def duplicates(
        self,
        *,
        within: Folders | None = None,
        against: Folders | None = None,
        min_score: float | None = None,
        progress: ProgressCallback | None = None,
    ) -> list[DuplicateGroup]:
        """Groups of files that show the same picture, the best copy first.

        With `against`, only what already exists in that folder: its best copy leads, and the rest lie outside it.
        """
        from lookalike.duplicates.find import duplicates

        groups = duplicates(
            self._store,
            within=within,
            against=against,
            min_score=min_score,
            progress=progress or ignore_progress,
        )
        return ResultList(groups)

    def describe(self, image: Source) -> NDArray[np.float32]:
        """The picture's descriptor, of shape (D,)."""
        method = self._collection.method
        row: NDArray[np.float32] = method.as_floats(method.describe([decode(image, method.decode_side).pixels]))[0]
        return row

    def descriptors(self) -> tuple[list[Path], NDArray[np.float32]]:
        """All N paths, sorted, and their descriptors, of shape (N, D)."""
        return summary.descriptors(self._store, self._collection.method)

    def info(self) -> IndexInfo:
        """What the index holds, and whether it is sound. This reads all of it."""
        return summary.info(self._store)


def collection_of(index: Index) -> Collection:
    """For the command line and the web page, which show more than the public results hold."""
    return index._collection


def _as_list(pictures: Source | Sequence[Source] | None) -> list[Source]:
    if pictures is None:
        return []
    return [pictures] if isinstance(pictures, str) or not isinstance(pictures, Sequence) else list(pictures)
