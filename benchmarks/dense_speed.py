"""Indexing and searching with `dense`, beside decoding alone, classical descriptors and faiss."""

from pathlib import Path

import faiss
import numpy as np
from harness import (
    WORKERS,
    distinct_copies,
    index_afresh,
    on_threads,
    peak_megabytes,
    photos,
    picture_set,
    plain_decode,
    race,
    report,
    scratch_folder,
)
from peers import PEERS
from synthetic import grow

from lookalike import Index
from lookalike.methods.compact import unit
from lookalike.methods.dense.borders import inside_borders
from lookalike.methods.dense.samples import measure
from lookalike.methods.registry import load_method

MILLION = 1_000_000


def indexing(name: str, folder: Path, target: float) -> None:
    paths = photos(folder)
    jobs = {"dense": lambda: index_afresh(folder, keypoints=False), "dense and keypoints": lambda: index_afresh(folder)}
    jobs |= {peer: lambda describe=describe: on_threads(describe, paths) for peer, (describe, _) in PEERS.items()}
    index_afresh(folder)
    decoding, *times = race(lambda: on_threads(plain_decode, paths), *jobs.values(), rounds=5)
    report(f"{name}, decoding alone: pictures a second", len(paths) / decoding)
    for job, time in zip(jobs, times, strict=True):
        at_most = target if job == "dense" else None
        report(
            f"{name}, {job} / decoding alone", time / decoding, at_most=at_most, detail=f"{len(paths) / time:,.0f}/s"
        )


def agreement() -> None:
    """The vectors before they are cut to 8 bits, against the scan."""
    method = load_method("dense")
    pictures = map(plain_decode, photos(picture_set("corel5k")))
    levels = (measure(pixels[inside_borders(pixels)], method.recipe.area) for pixels in pictures)
    vectors = np.array([[part.shorten(part.codebook.word(each)) for part in method._parts] for each in levels])
    rows = method.layout.pack(*vectors.swapaxes(0, 1))
    floats = (unit(vectors) * np.sqrt(method.default_weights)[:, None]).reshape(len(rows), -1)
    shared = []
    for number in range(0, len(rows), 5):
        query = method.combine(rows[number : number + 1], method.default_weights)
        compact, exact = (np.argsort(-scores)[:10] for scores in (method.score(query, rows), floats @ floats[number]))
        shared.append(len(np.intersect1d(compact, exact)) / 10)
    report("the scan's best 10 that are also the float ones", np.mean(shared), at_least=0.99)
    report("a stored row, bytes", rows[0].nbytes, at_most=512)


def searching(scratch: Path) -> None:
    folder, path = picture_set("corel1k"), scratch / "index"
    queries = photos(picture_set("holidays"))[:10]
    with Index(path, keypoints=False) as index:
        index.add(folder)
        (small,) = race(lambda: [index.search(query) for query in queries])
    report("one query among 1,000, ms", 1000 * small / len(queries))
    grow(path, MILLION, scratch / "offline")
    with Index(path) as index:
        with index._store.read() as view:
            blocks = index._store.table(view).blocks
        floats = np.array([index.describe(query) for query in queries])
        flat = faiss.IndexFlatIP(floats.shape[1])
        for block in blocks:
            for rows in np.array_split(block, 20):
                flat.add(index.method.as_floats(rows))
        faiss.omp_set_num_threads(WORKERS)
        ours, theirs = race(
            lambda: [index.search(query) for query in queries], lambda: [flat.search(row[None], 10) for row in floats]
        )
    detail = f"{1000 * ours / len(queries):.1f} ms against {1000 * theirs / len(queries):.1f}"
    report("one query among 1,000,000 / faiss IndexFlatIP", ours / theirs, at_most=0.5, detail=detail)
    peak = peak_megabytes("-m", "lookalike", "search", queries[0], "--index", path)
    report("memory of that search beyond the rows, MB", peak - sum(block.nbytes for block in blocks) / 1e6, at_most=400)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        indexing("corel1k", picture_set("corel1k"), 4)
        distinct_copies(photos(picture_set("camera")), Path(scratch, "camera"), 150)
        indexing("camera", Path(scratch, "camera"), 1.5)
        agreement()
        searching(Path(scratch))
