"""Items, filters and the neighbour graph; and writers that are killed."""

import random
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta
from itertools import count
from pathlib import Path

from dense_speed import MILLION, flat_index
from harness import WORKERS, index_afresh, peak_megabytes, photos, picture_set, race, report, scratch_folder, seconds
from synthetic import as_products, grow

from lookalike import Filter, Index

FILTERS = {
    "an attribute, 0.1%": lambda turn: Filter(attributes={"shelf": turn % 1000}),
    "an attribute, 90%": lambda turn: Filter(attributes={"in_stock": [True, f"unused {turn}"]}),
    "a date, 0.1%": lambda turn: Filter(day := date(2019, 1, 1) + timedelta(turn), day),
    "a date, 90%": lambda turn: Filter("2019-04-11", str(2030 + turn)),
}
"""Each turn gives a filter that the index has not seen, so no mask is reused."""
STRESS = """
import sys, numpy as np
from pathlib import Path
from lookalike import Filter, Index
_, path, name, *pictures = sys.argv
rng = np.random.default_rng()
with Index(path, wait=60) as index:
    for number in range(10**9):
        data = Path(rng.choice(pictures)).read_bytes() + rng.bytes(8)
        if name.startswith("writer"):
            index.put(f"{name} {number}", data, {"odd": number % 2})
            print(f"{name} {number}", flush=True)
            index.put("replaced", data + b"x") if number % 5 else index.delete("replaced")
        else:
            index.search(data, where=Filter(attributes={"odd": 1}) if number % 2 else None)
            index.locate(data) if number % 5 == 0 else None
"""


def putting(name: str, paths: list[Path], folder: Path) -> None:
    def put_afresh() -> None:
        with scratch_folder() as scratch, Index(Path(scratch, "index")) as index:
            assert index.put_many(((str(path), path.read_bytes()) for path in paths), workers=WORKERS).added

    put_afresh()
    ours, peer = race(put_afresh, lambda: index_afresh(folder), rounds=5)
    report(f"{name}: put_many of bytes / add", ours / peer, at_most=1.1, detail=f"{len(paths) / ours:,.0f}/s")


def put_then_search(small: Path, large: Path) -> None:
    pictures, turns = [path.read_bytes() for path in photos(picture_set("holidays"))], count()

    def job(index: Index) -> None:
        data = pictures[(turn := next(turns)) // 2]
        index.put(str(turn), data)
        index.search(data)

    with Index(small) as few, Index(large) as many:
        ours, peer = race(lambda: job(many), lambda: job(few), rounds=101)
    detail = f"{1000 * ours:.1f} ms against {1000 * peer:.1f}"
    report("a put and a search, among 100,000 / among 1,000", ours / peer, at_most=2, detail=detail)


def graph(small: Path, path: Path) -> None:
    with Index(path) as index:
        flat = flat_index(index)
        floats = flat.reconstruct_n(0, flat.ntotal)
        ours, peer = race(index.neighbours, lambda: flat.search(floats, 11), rounds=1)
        rows = len(index) * index.method.row_width / 1e6
    report(
        "neighbours of 100,000 / faiss IndexFlatIP", ours / peer, at_most=1, detail=f"{ours:.1f} s against {peer:.1f}"
    )
    program = "import sys, lookalike; lookalike.Index(sys.argv[1]).neighbours()"
    added = peak_megabytes("-c", program, path) - peak_megabytes("-c", program, small)
    report("its memory beyond that for 1,000 / the stored rows", added / rows, at_most=2, detail=f"{added:.0f} MB")


def filtering(path: Path) -> None:
    queries, turns = photos(picture_set("holidays"))[::20], count()
    with Index(path) as index:
        index.search(queries[0])
        for name, make in FILTERS.items():
            first = seconds(lambda make=make: index.search(queries[0], where=make(0)))
            ours, peer = race(
                lambda make=make: [index.search(query, where=make(next(turns))) for query in queries],
                lambda: [index.search(query) for query in queries],
                rounds=7,
            )
            detail = f"{1000 * ours / len(queries):.1f} ms; the first took {first:.2f} s"
            report(f"among 1,000,000, {name} / unfiltered", ours / peer, at_most=1.5, detail=detail)
        index.put("replaced", queries[0])
        where = FILTERS["an attribute, 90%"](0)
        _, after = race(
            lambda: index.put("replaced", queries[next(turns) % 20]),
            lambda: index.search(queries[0], where=where),
            rounds=9,
        )
        report("by attribute, straight after an item was replaced, ms", 1000 * after)


def stress(scratch: Path) -> None:
    def start(kind: str) -> subprocess.Popen[bytes]:
        name = f"{kind}{next(numbers)}"
        with (scratch / f"{name}.out").open("w") as out, (scratch / f"{name}.err").open("w") as err:
            return subprocess.Popen(
                [sys.executable, "-c", STRESS, scratch / "index", name, *pictures], stdout=out, stderr=err
            )

    scratch.mkdir()
    numbers, rng, pictures = count(), random.Random(0), photos(picture_set("corel1k"))[::10]
    kinds = ["writer", "reader"] * 8
    running = list(map(start, kinds))
    try:
        time.sleep(20)  # Sixteen processes take this long to start on two cores.
        for _ in range(20):
            time.sleep(3)
            running[place := rng.randrange(len(kinds))].kill()
            running[place].wait()
            running[place] = start(kinds[place])
    finally:
        for process in running:
            process.kill()
            process.wait()
    returned = {key for file in scratch.glob("*.out") for key in file.read_text().split("\n")[:-1]}
    errors = [text for file in scratch.glob("*.err") if (text := file.read_text())]
    with Index(scratch / "index") as index:
        lost, problems = returned - set(index.keys()), index.info().problems
    report("8 writers, 8 readers, 20 kills: errors", len(errors + problems), at_most=0, detail="".join(errors[:1]))
    report("puts that returned and are not there", len(lost), at_most=0, detail=f"of {len(returned):,}")


def large_indexes(scratch: Path) -> None:
    with Index(small := scratch / "small") as index:
        index.add(picture_set("corel1k"))
    with Index(large := shutil.copytree(small, scratch / "large")) as index:
        index.add(picture_set("corel5k"))
    grow(large, 100_000, scratch / "offline")
    graph(small, large)
    put_then_search(small, large)
    grow(large, MILLION, scratch / "offline")
    as_products(large)
    filtering(large)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        for name in ("corel1k", "landmarks"):
            putting(name, photos(picture_set(name)), picture_set(name))
        large_indexes(Path(scratch))
        stress(Path(scratch, "stress"))
