"""Searching with `dense`, beside faiss."""

from pathlib import Path
from unittest.mock import patch

import faiss
import numpy as np
from harness import (
    WORKERS,
    peak_megabytes,
    photos,
    picture_set,
    plain_decode,
    race,
    report,
    scratch_folder,
)
from synthetic import grow

from lookalike import Index
from lookalike.methods.registry import load_method
from lookalike.ranking import first_pass
from lookalike.ranking.compact import unit

MILLION = 1_000_000


def agreement() -> None:
    """The vectors before they are cut to 8 bits, against the scan."""
    method = load_method("dense")
    pictures = map(plain_decode, photos(picture_set("corel5k")))
    vectors = np.array([np.vstack(method.vectors([pixels])) for pixels in pictures])
    rows = method.layout.pack(*vectors.swapaxes(0, 1))
    floats = (unit(vectors) * np.sqrt(method.default_weights)[:, None]).reshape(len(rows), -1)
    shared = []
    for number in range(0, len(rows), 5):
        query = method.combine(rows[number : number + 1], method.default_weights)
        compact, exact = (np.argsort(-scores)[:10] for scores in (method.score(query, rows), floats @ floats[number]))
        shared.append(len(np.intersect1d(compact, exact)) / 10)
    report("the scan's best 10 that are also the float ones", np.mean(shared), at_least=0.99)
    report("a stored row, bytes", rows[0].nbytes, at_most=512)


def flat_index(index: Index) -> faiss.IndexFlatIP:
    flat = faiss.IndexFlatIP(sum(index.method.layout.sizes))
    with index._store.read() as view:
        for block in index._store.table(view).blocks:
            for rows in np.array_split(block, 20):
                flat.add(index.method.as_floats(rows))
    faiss.omp_set_num_threads(WORKERS)
    return flat


def first_pass_recall(index: Index, queries: list[Path]) -> None:
    quick = index.search_many(queries)
    with patch.object(first_pass, "MOST_SCANNED", len(index)):
        exact = index.search_many(queries)
    shared = [
        len({hit.path for hit in one} & {hit.path for hit in other}) for one, other in zip(quick, exact, strict=True)
    ]
    report(f"among {len(index):,}: share of the top ten of a full scan", np.mean(shared) / 10, at_least=0.98)


def batch(index: Index) -> None:
    """Both sides have their queries' rows already."""
    entries, flat = index.entries(within=picture_set("corel1k")), flat_index(index)
    floats = np.array([index.describe(entry.path) for entry in entries])
    ours, theirs = race(lambda: index.search_many(entries), lambda: flat.search(floats, 10))
    detail = f"{ours:.2f} s against {theirs:.2f}"
    report("1,000 queries among 100,000 / faiss IndexFlatIP", ours / theirs, at_most=1, detail=detail)


def reranked(scratch: Path) -> None:
    """Both sides have their queries' rows already."""
    with Index(scratch / "corel5k", keypoints=False) as index:
        index.add(picture_set("corel5k"))
        entries, flat = index.entries()[::25], flat_index(index)
        floats = [index.describe(entry.path)[None] for entry in entries]
        ours, theirs = race(
            lambda: [index.search(entry) for entry in entries],
            lambda: [flat.search(row, 600) for row in floats],
            rounds=7,
        )
    detail = f"{1000 * ours / len(entries):.1f} ms against {1000 * theirs / len(entries):.2f}"
    report("a re-ranked query among corel5k / faiss IndexFlatIP's best 600", ours / theirs, at_most=8, detail=detail)


def searching(scratch: Path) -> None:
    path, queries = scratch / "index", photos(picture_set("holidays"))[::20]
    with Index(path, keypoints=False) as index:
        index.add(picture_set("corel1k"))
        (small,) = race(lambda: [index.search(query) for query in queries])
        report("one query among 1,000, ms", 1000 * small / len(queries))
        index.add(picture_set("corel5k"), picture_set("caltech"))
        grow(path, 100_000, scratch / "offline")
        first_pass_recall(index, photos(picture_set("holidays")))
        batch(index)
        grow(path, MILLION, scratch / "offline")
        first_pass_recall(index, photos(picture_set("holidays")))
        floats, flat = np.array([index.describe(query) for query in queries]), flat_index(index)
        ours, theirs = race(
            lambda: [index.search(query) for query in queries],
            lambda: [flat.search(row[None], 10) for row in floats],
            rounds=5,
        )
    detail = f"{1000 * ours / len(queries):.1f} ms against {1000 * theirs / len(queries):.1f}"
    report("one query among 1,000,000 / faiss IndexFlatIP", ours / theirs, at_most=0.1, detail=detail)
    peak = peak_megabytes("-m", "lookalike", "search", queries[0], "--index", path)
    report("memory of that search, MB", peak, at_most=400 + 512)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        agreement()
        reranked(Path(scratch))
        searching(Path(scratch))
