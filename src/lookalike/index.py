"""The public face of an index."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Folders, UserPath, absolute
from lookalike.drawing.result_list import ResultList
from lookalike.files.reading import rereadable
from lookalike.filters import Filter, checked_key
from lookalike.indexing.open_index import OpenIndex, index_folder
from lookalike.lookup import browse, summary
from lookalike.lookup.examples import Query, as_queries, decoded
from lookalike.media.picture import Region, Source
from lookalike.methods.protocol import Method, checked_rows
from lookalike.results import (
    AddReport,
    Decision,
    DuplicateGroup,
    Entry,
    Flaw,
    FolderOverlap,
    IndexInfo,
    Label,
    Location,
    Match,
    MergeReport,
    NewFiles,
    ProgressCallback,
    Tidy,
    TidyReport,
    ignore_progress,
)
from lookalike.search.by_example import search
from lookalike.store.decisions import decisions_revision
from lookalike.store.store import store_exists

# Most calls import their code when they are made, so that a search starts sooner.
if TYPE_CHECKING:
    from lookalike.datasets.classification.examples import Examples
    from lookalike.indexing.items import Attributes, Item
    from lookalike.search.explain import Explanation
    from lookalike.search.text_matches import TextMatches


class Index:
    """Pictures that can be searched by example. Safe across threads, and any number of programs may search and `put`.

    `path` is a folder, which is created if need be; None is the user's default index for the method. For the other
    settings, None means what the index already has, or the default for a new one. An index in an older format is
    migrated if it can be written, and `progress` hears of that. One `add` or `forget` runs at a time: another
    waits for up to `wait` seconds.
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
        progress: ProgressCallback | None = None,
        text_model: UserPath | None = None,
        wait: float = 0,
    ) -> None:
        progress = progress or ignore_progress
        self._open = OpenIndex(path, method, vocabulary, model, keypoints, readonly, progress, text_model, wait)
        self._store = self._open.store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._store.read() as view:
            return view.entries.count()

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r}, method={self._open.method_name!r})"

    @staticmethod
    def default_path(method: str | None = None) -> Path:
        """Where the user's own index for a method is, or will be."""
        return index_folder(None, method)

    @staticmethod
    def exists(path: UserPath) -> bool:
        return store_exists(index_folder(path, None))

    @property
    def path(self) -> Path:
        """Its folder."""
        return self._store.folder

    @property
    def method(self) -> Method[Any]:
        """The method that made its rows, with the index's own vocabulary and model."""
        return self._open.search_method()

    @property
    def revision(self) -> int:
        """It rises whenever any program changes the index."""
        return self._store.revision()

    @property
    def decisions_revision(self) -> int:
        """It changes whenever any program of this user marks a file, keeps files apart, tidies or undoes a tidy."""
        return decisions_revision()

    def close(self) -> None:
        self._store.close()

    def add(
        self,
        *paths: UserPath,
        exclude: str | Iterable[str] = (),
        max_pixels: int | None = None,
        upgrade: bool = False,
        points: int | None = None,
        text: bool | None = None,
        videos: bool | None = None,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: ProgressCallback | None = None,
    ) -> AddReport:
        """Add folders or files, and bring them up to date. With no paths, do so for all that was added before.

        A folder remembers `exclude` (globs) and `max_pixels` until they are given anew; `exclude=[""]` clears it.
        `upgrade` moves the index to the newest version of its method. `points` sets how many keypoints a picture gets.
        `text=True` describes every picture for `search_text`, now and at each refresh, until `text=False`.
        `videos=True` makes the folders take videos too, until `videos=False`.
        Pictures are described on `workers` threads, or on `executor`, whose size `workers` then states.
        """
        from lookalike.indexing.add import add

        return add(
            self._open,
            paths,
            progress or ignore_progress,
            exclude=exclude,
            max_pixels=max_pixels,
            workers=workers,
            executor=executor,
            upgrade=upgrade,
            points=points,
            text=text,
            videos=videos,
        )

    def refresh(self, changed: Iterable[UserPath], *, progress: ProgressCallback | None = None) -> AddReport:
        """Like `add()`, but looking only at these files and folders, as a watcher reports them. They may be gone.

        Nothing outside the added folders is taken.
        """
        from lookalike.indexing.add import add

        paths = [changed] if isinstance(changed, str | os.PathLike) else list(changed)
        return add(self._open, (), progress or ignore_progress, changed=paths)

    def forget(self, *paths: UserPath, offline: bool = False) -> int:
        """Take files or folders out until they are added by name, and return how many entries went.

        With `offline`, take out only the files that are out of reach, in `paths` or anywhere, until they are back.
        """
        from lookalike.indexing.forget import forget

        return forget(self._store, paths, offline=offline)

    def put(
        self, key: str, picture: Source, attributes: "Attributes | None" = None, *, unless_copy: bool = False
    ) -> Location | None:
        """Store a picture under a key, in place of any that has it. It is on disk on return; its original is not kept.

        `attributes` come back with it in every result, and a `Filter` can test them.
        With `unless_copy`, nothing is stored if the index has a copy, crop or edit of it under another key; that one
        is returned. Of several programs that race with one picture, exactly one stores it.
        """
        from lookalike.indexing.items import prepare

        if unless_copy:
            from lookalike.search.unless_copy import put_unless_copy

            return put_unless_copy(self._open, key, picture, attributes)
        prepare(self._open, key, picture, attributes).commit()
        return None

    def put_many(
        self, items: Iterable["Item"], *, workers: int | None = None, progress: ProgressCallback | None = None
    ) -> AddReport:
        """`put` each (key, picture) or (key, picture, attributes), on all cores. A bad one is listed in `skipped`."""
        from lookalike.indexing.items import put_many

        return put_many(self._open, items, workers, progress or ignore_progress)

    def set_attributes(self, key: str, attributes: "Attributes") -> None:
        """Change these attributes of an item, and keep its others. A value of None removes one."""
        from lookalike.indexing.items import set_attributes

        set_attributes(self._store, key, attributes)

    def delete(self, *keys: str, where: Filter | None = None) -> int:
        """Take out the items with these keys, or those that pass `where`, and return how many went.

        Given both, an item must have one of the keys and pass the filter. Files are never taken out.
        """
        from lookalike.indexing.items import delete

        return delete(self._store, keys, where)

    def backup(self, out: UserPath) -> None:
        """Make the new folder `out` a consistent copy of this index, even while other programs write to it."""
        self._store.back_up(absolute(out))

    def keys(self) -> list[str]:
        """Those of the items, sorted."""
        return browse.keys(self._store)

    def item(self, key: str) -> Entry | None:
        """The item with this key, which can be a query."""
        return browse.item(self._store, checked_key(key))

    def search(
        self,
        query: Query | Sequence[Query],
        *,
        top: int = 10,
        region: Region | None = None,
        unlike: Query | Sequence[Query] = (),
        within: Folders | None = None,
        where: Filter | None = None,
        weights: Sequence[float] | None = None,
    ) -> list[Match]:
        """The pictures most like `query`, best first. An indexed file finds itself first; other ties go by path.

        A picture is a path, bytes, an open file, a PIL image, an RGB array, an `Entry` or a result. A list is one
        combined query, and what is more like `unlike` goes last. `region` (x, y, width, height) crops the query.
        `within` limits the results to folders, and `where` by their facts. `weights` is (macro, micro).
        """
        like, unlike = as_queries(query), as_queries(unlike)
        return ResultList(
            search(self._open, like, top=top, region=region, unlike=unlike, within=within, where=where, weights=weights)
        )

    def search_many(
        self,
        queries: Iterable[Query | Sequence[Query]],
        *,
        top: int = 10,
        within: Folders | None = None,
        where: Filter | None = None,
        weights: Sequence[float] | None = None,
        on_error: Literal["raise", "skip"] = "raise",
    ) -> list[list[Match]]:
        """What `search` gives for each query, using all cores.

        With `on_error="skip"`, a query that cannot be used gives an empty list, and is logged as a warning.
        """
        from lookalike.search.many import search_many

        return search_many(self._open, queries, top=top, within=within, where=where, weights=weights, on_error=on_error)

    def search_text(
        self,
        text: str,
        *,
        top: int = 10,
        within: Folders | None = None,
        where: Filter | None = None,
        budget: int | None = None,
        like: Query | Sequence[Query] = (),
        unlike: Query | Sequence[Query] = (),
        region: Region | None = None,
        progress: ProgressCallback | None = None,
    ) -> "TextMatches":
        """The pictures that `text` describes best, among those that the model has seen. Needs the extra `neural`.

        It first looks at up to `budget` more, the most promising ones, and they stay described. Pictures in `like`
        and `unlike` steer the text; `region` crops the one in `like`.
        """
        from lookalike.search.by_text import search_text

        return search_text(
            self._open,
            text,
            like=as_queries(like),
            unlike=as_queries(unlike),
            region=region,
            top=top,
            within=within,
            where=where,
            budget=budget,
            progress=progress or ignore_progress,
        )

    def locate(
        self,
        query: Query,
        *,
        top: int = 10,
        region: Region | None = None,
        within: Folders | None = None,
        where: Filter | None = None,
    ) -> list[Location]:
        """The pictures in which `query`, or a region of it, is verified to appear: copies first, then objects."""
        from lookalike.search.locate import locate

        return ResultList(locate(self._open, rereadable(query), top=top, region=region, within=within, where=where))

    def duplicates(
        self,
        *,
        within: Folders | None = None,
        against: Folders | None = None,
        where: Filter | None = None,
        min_score: float | None = None,
        similar: bool = False,
        prefer: Folders = (),
        confirm: bool = True,
        incremental: bool = False,
        progress: ProgressCallback | None = None,
    ) -> list[DuplicateGroup]:
        """Groups of files that show the same picture, the best copy first, decided on the originals.

        With `against`, only what already exists in that folder: its best copy leads, and the rest lie outside it.
        `similar` adds groups of bursts, retakes and variants. Among equally good copies, one in `prefer`, which
        names folders or files, leads.
        Without `confirm` no original is read, and no file is spare.
        `incremental` is for a program that asks again and again: this object keeps its work in memory, and reads a
        file again only if its size or times have changed. `tidy` still reads every file before it moves one.
        """
        from lookalike.duplicates.find import duplicates

        found = duplicates(
            self._open,
            within=within,
            against=against,
            where=where,
            min_score=min_score,
            similar=similar,
            prefer=prefer,
            confirm=confirm,
            incremental=incremental,
            progress=progress or ignore_progress,
        )
        return ResultList(each.group for each in found)

    def tidy(
        self,
        *,
        within: Folders | None = None,
        against: Folders | None = None,
        prefer: Folders = (),
        move_to: UserPath | None = None,
        trash: bool = False,
        apply: bool = False,
        only: Iterable[UserPath] | None = None,
        keep_best: int | None = None,
        flaws: Iterable[str] = (),
        carry: bool = False,
        progress: ProgressCallback | None = None,
    ) -> TidyReport:
        """Plan to move the spare files of `duplicates` to the folder `move_to`, or to the system's bin.

        With `apply`, do so. With `only`, no other file is moved, such as those of a plan that was shown.
        The plan also has the files that are marked "reject"; with `keep_best`, all but that many shots of each burst;
        and with `flaws`, the pictures that have one of these. With `carry`, a copy's own date, place, caption,
        keywords, people or rating go into a new XMP sidecar of the kept file, and the copy moves.
        Nothing is ever deleted or overwritten.
        """
        from lookalike.tidying.tidy import tidy

        return tidy(
            self._open,
            within=within,
            against=against,
            prefer=prefer,
            move_to=move_to,
            trash=trash,
            apply=apply,
            only=only,
            keep_best=keep_best,
            flaws=flaws,
            carry=carry,
            progress=progress or ignore_progress,
        )

    def tidies(self, *, within: Folders | None = None) -> list[Tidy]:
        """This user's tidies that can be undone, the newest first; or those whose files all came from `within`."""
        from lookalike.tidying.undo import tidies

        return tidies(within)

    def undo(self, which: int | Tidy | None = None, *, progress: ProgressCallback | None = None) -> TidyReport:
        """Put back what a `tidy` moved to a folder: the one with this id, or else this user's last."""
        from lookalike.tidying.undo import undo

        return undo(self._open, which, progress or ignore_progress)

    def flaws(
        self, *, within: Folders | None = None, where: Filter | None = None, progress: ProgressCallback | None = None
    ) -> list[Flaw]:
        """The blurry, dark, bright, blank and damaged pictures, the worst first."""
        from lookalike.lookup.flaws import find_flaws

        return find_flaws(self._open, within, where, progress or ignore_progress)

    def overlap(
        self, *, within: Folders | None = None, against: Folders | None = None, progress: ProgressCallback | None = None
    ) -> list[FolderOverlap]:
        """How much of each folder the others hold, or `against` does; each folder before its subfolders.

        Files of every kind count. What lies below a spare folder is not listed.
        """
        from lookalike.tidying.overlap import overlap

        return overlap(self._store, within, against, progress or ignore_progress)

    def merge(
        self,
        *folders: UserPath,
        into: UserPath,
        layout: str | None = None,
        apply: bool = False,
        progress: ProgressCallback | None = None,
    ) -> MergeReport:
        """Plan to copy every file of `folders` that `into` does not hold, once; with `apply`, do so.

        Of a lesser copy only the annotations are carried, into an XMP sidecar. `layout` is a `strftime` pattern such
        as "%Y/%m"; by default relative paths are kept. `into` is indexed, and the sources are not.
        """
        from lookalike.tidying.merging.merge import merge

        return merge(self._open, folders, into, layout, apply, progress or ignore_progress)

    def new(
        self,
        folder: UserPath,
        *,
        against: Folders,
        copy_to: UserPath | None = None,
        progress: ProgressCallback | None = None,
    ) -> NewFiles:
        """The files in `folder`, of every kind, that `against` does not hold, and those that cannot be read.

        `against` is indexed first, and `folder` is not. With `copy_to`, they are also copied there.
        """
        from lookalike.tidying.merging.merge import new

        return new(self._open, folder, against, copy_to, progress or ignore_progress)

    def mark(self, decision: Decision | None, *paths: UserPath) -> None:
        """Mark files "keep" or "reject", in every index of this user; or with None take their marks away.

        A kept file never moves, and `tidy` moves a rejected one. A mark follows a renamed file, and lapses on an edit.
        """
        from lookalike.duplicates.deciding import mark

        mark(self._store, decision, paths)

    def marked(self, *, within: Folders | None = None, where: Filter | None = None) -> list[Entry]:
        """The indexed files that have a mark, by path."""
        from lookalike.duplicates.deciding import marked

        return marked(self._store, within, where)

    def kept_apart(self, *, within: Folders | None = None) -> list[tuple[Entry, Entry]]:
        """A pair of indexed files for each two contents that are kept apart."""
        from lookalike.duplicates.deciding import pairs_kept_apart

        return pairs_kept_apart(self._store, within)

    def keep_apart(self, *paths: UserPath, undo: bool = False) -> None:
        """Never group the contents of these files with each other, in any index of this user; or take that back."""
        from lookalike.duplicates.deciding import keep_apart

        keep_apart(self._store, paths, undo)

    def classify(
        self,
        examples: "Examples | Sequence[str]",
        *,
        within: Folders | None = None,
        where: Filter | None = None,
        min_confidence: float = 0,
        always_label: bool = False,
        copy_to: UserPath | None = None,
        progress: ProgressCallback | None = None,
    ) -> list[Label]:
        """A class for each file, in order of path, and then for each item.

        `examples` is a folder of class folders, or a mapping from a name to pictures. A list of class names needs no
        examples, but the model of `search_text`. With `copy_to`, the files are copied into a folder for each class.
        A picture that belongs to none of the classes gets None, or with `always_label` the nearest class.
        """
        from lookalike.datasets.classification.classify import classify

        progress = progress or ignore_progress
        return classify(self._open, examples, within, where, min_confidence, always_label, copy_to, progress)

    def sample(
        self,
        count: int,
        *,
        within: Folders | None = None,
        where: Filter | None = None,
        copy_to: UserPath | None = None,
        progress: ProgressCallback | None = None,
    ) -> list[Entry]:
        """Pictures that cover the library's variety, such as to label first. A shorter list is the start of a longer.

        With `copy_to`, the files are also copied into that folder.
        """
        from lookalike.datasets.sample import sample

        return sample(self._open, count, within, where, copy_to, progress or ignore_progress)

    def explain(self, first: Query, second: Query, *, weights: Sequence[float] | None = None) -> "Explanation":
        """Like `lookalike.explain`, with this index's method and vocabulary."""
        from lookalike.search.explain import explain_with

        return explain_with(self.method, first, second, weights)

    def describe(self, image: Query) -> NDArray[np.float32]:
        """The picture's descriptor, of shape (D,). Those of `dense`, `dino` and `hybrid` compare by dot product."""
        method = self.method
        row: NDArray[np.float32] = method.as_floats(checked_rows(method, [decoded(image).pixels]))[0]
        return row

    def descriptors(self) -> tuple[list[Path], NDArray[np.float32]]:
        """All N files' paths, sorted, and their descriptors, of shape (N, D). `export` has the items too."""
        from lookalike.search.every_picture import descriptors

        return descriptors(self._open)

    def export(self, out: UserPath, *, within: Folders | None = None, where: Filter | None = None) -> int:
        """Write `keys`, `paths` and `descriptors` to an `.npz` file, and return their number."""
        from lookalike.search.every_picture import export

        return export(self._open, out, within, where)

    def neighbours(
        self,
        *,
        top: int = 10,
        within: Folders | None = None,
        where: Filter | None = None,
        progress: ProgressCallback | None = None,
    ) -> tuple[list[str], NDArray[np.int32], NDArray[np.float32]]:
        """The N keys; and for each, the places in that list of its nearest others, and their scores, as N × `top`.

        Nothing is re-ranked. Where there are too few others, the place is -1 and the score NaN.
        """
        from lookalike.search.every_picture import neighbours

        return neighbours(self._open, top, within, where, progress or ignore_progress)

    def entries(
        self,
        *,
        within: Folders | None = None,
        where: Filter | None = None,
        after: Entry | None = None,
        limit: int | None = None,
        items: bool = False,
    ) -> list[Entry]:
        """The indexed files, by folder and then by name; with `items`, then those, by key.

        For the next page, pass the last one as `after`.
        """
        return browse.entries(self._store, within, where, after, limit, items)

    def entry(self, which: int | Source | Entry) -> Entry | None:
        """The entry with this id or path; or, for bytes or an open file, the first that holds those very bytes.

        Given an earlier `Entry`, the one that its file has now, after any renaming or edit.
        """
        return browse.entry(self._store, which)

    def folders(self, *, within: Folders | None = None) -> dict[Path, int]:
        """Each folder that directly holds indexed files, with their number."""
        return browse.folders(self._store, within)

    def thumbnail(self, which: Entry | UserPath) -> bytes | None:
        """The tiny JPEG that is stored with a file's keypoints, if it has any. It needs no original."""
        return browse.thumbnail(self._store, which)

    def info(self, *, check: bool = True) -> IndexInfo:
        """What the index holds. With `check`, all of it is read to tell whether it is sound."""
        return summary.info(self._store, check)
