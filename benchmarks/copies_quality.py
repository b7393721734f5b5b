"""How well `locate` and `duplicates` do on edited copies of `landmarks`, among `landmarks` and `corel1k`.

    python benchmarks/copies_quality.py [SEED]

Thresholds were tuned on seeds 1 to 3; the default is another. To measure chains of edits too, name a folder from
`make_hard_copies.py landmarks` in LOOKALIKE_HARD_COPIES.
"""

import itertools
import json
import os
import random
import runpy
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partialmethod
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from hard_pairs import saved, shared
from harness import DATA, WORKERS, photos, picture_set, report, scratch_folder
from PIL import Image
from template_pairs import TEMPLATES

from lookalike import Index, PictureError

SEED, TEMPLATE_SEED = 4, 5
SMALL_CROPS = ("crop-25", "crop-10")
UNTELLABLE = ("mirror", "quarter-turn")


def make_copies(folder, seed, count=60):
    """The truth about each copy, by its path."""
    tool = DATA.parent / "tools" / "make_copies.py"
    options = "--seed", str(seed), "--count", str(count)
    subprocess.run([sys.executable, tool, picture_set("landmarks"), folder, *options], check=True)
    return {folder / name: facts for name, facts in json.loads((folder / "truth.json").read_text()).items()}


def locate_all(index, queries):
    """The matches of each query, leaving out the query itself."""

    def others(query):
        with suppress(PictureError):
            return [match for match in index.locate(query, top=20) if match.path != query]
        return []

    with ThreadPoolExecutor(WORKERS) as pool:
        return dict(zip(queries, pool.map(others, queries), strict=True))


def box_overlap(first, second):
    width, height = (
        max(0, min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) - max(first[axis], second[axis]))
        for axis in (0, 1)
    )
    return width * height / (first[2] * first[3] + second[2] * second[3] - width * height)


def measure_locate(index, truth):
    found = locate_all(index, list(truth))
    first = {path: hits[0] for path, hits in found.items() if hits and hits[0].path == Path(truth[path]["source"])}
    by_edit = defaultdict(list)
    for path in truth:
        by_edit[path.parent.name].append(path in first)
    report("source found first, all 13 edits", len(first) / len(truth), at_least=0.97, detail=f"{len(truth)} queries")
    for edit, outcomes in by_edit.items():
        report(f"  {edit}", mean(outcomes), at_least={"crop-25": 0.95, "crop-10": 0.85}.get(edit))
    report("sources found that are called a copy", mean(hit.kind == "copy" for hit in first.values()))
    boxes = [box_overlap(hit.box, truth[path]["box"]) >= 0.8 for path, hit in first.items() if "box" in truth[path]]
    report("boxes that overlap the true one by 0.8", mean(boxes), at_least=0.95, detail=f"{len(boxes)} crops found")


def measure_hard_copies(index, folder):
    sources = {
        folder / name: facts["source"] for name, facts in json.loads((folder / "truth.json").read_text()).items()
    }
    found = locate_all(index, list(sources))
    kinds = [hits[0].kind for path, hits in found.items() if hits and hits[0].path == Path(sources[path])]
    report("source found first, chains of edits", len(kinds) / len(found), at_least=0.98, detail=f"of {len(found)}")
    report("  of those, called a copy", kinds.count("copy") / len(kinds), at_least=0.9)


def measure_landmarks(points):
    score_objects = runpy.run_path(str(DATA.parent / "tools" / "score_objects.py"))["score_objects"]
    with patch.object(Index, "add", partialmethod(Index.add, points=points)):
        scores = score_objects(picture_set("objects"))
    for name, target in (("map", 0.62), ("recall", 0.5), ("precision", 0.97)):
        report(f"objects, {points} points: {name}", scores[name], at_least=target)
    with scratch_folder() as scratch:
        Index(path := Path(scratch, "index")).close()
        with Index(path) as index:
            empty = index.info().bytes_on_disk
            index.add(picture_set("objects/pictures"), points=points)
        with Index(path) as index:
            report("  kB that each picture adds", (index.info().bytes_on_disk - empty) / len(index) / 1000)


def measure_strangers(index):
    unrelated = locate_all(index, photos(picture_set("holidays"))).values()
    report("holidays that get any match", mean(map(bool, unrelated)), at_most=0.01, detail=f"of {len(unrelated)}")
    left_out = locate_all(index, photos(picture_set("landmarks"))).values()
    copies = [any(match.kind == "copy" for match in matches) for matches in left_out]
    report("landmarks, each left out, that get a copy", mean(copies), at_most=0.01, detail=f"of {len(copies)}")


def measure_objects(index):
    found = locate_all(index, photos(picture_set("holidays")))
    objects = {query: [hit for hit in hits if hit.kind == "object"] for query, hits in found.items()}
    right = [hit.path.parent == query.parent for query, hits in objects.items() for hit in hits]
    report("object matches in holidays that show the scene", mean(right), at_least=0.97, detail=f"of {len(right)}")
    report("holidays that get an object match", mean(map(bool, objects.values())))
    report(
        "holidays that get a copy",
        mean(len(objects[query]) < len(hits) for query, hits in found.items()),
        at_most=0.003,
    )
    report("duplicate groups in holidays", len(index.duplicates()))


def measure_templates(folder, seed):
    """Each pair has an index of its own, so no other picture shows that the template is a common one."""
    sources, others, own = photos(picture_set("corel1k")) + photos(picture_set("holidays")), {}, []
    for name, make in TEMPLATES.items():
        for number in range(100):
            rng = random.Random(f"{seed} {name} {number}")
            first, second = make([Image.open(path).convert("RGB") for path in rng.sample(sources, 2)], rng)
            with Index(folder / f"{name} {number}", method="dcd") as index:
                index.put("first", saved(first))
                kinds = [[hit.kind for hit in index.locate(shared(each, rng))] for each in (second, first)]
            others.setdefault(name, []).append(kinds[0] == ["copy"])
            own.append(kinds[1] == ["copy"])
    detail = ", ".join(f"{name} {sum(each)}" for name, each in others.items())
    report(
        "other content in one template, called a copy", mean(map(mean, others.values())), at_most=0.005, detail=detail
    )
    report(
        "  the same content, resized or recompressed, called a copy", mean(own), at_least=0.98, detail=f"of {len(own)}"
    )


def measure_duplicates(index, truth, folder):
    source_of = {path: Path(facts["source"]) for path, facts in truth.items() if path.parent.name not in SMALL_CROPS}
    source_of |= {source: source for source in source_of.values()}
    families = defaultdict(list)
    for path, source in source_of.items():
        families[source].append(path)
    for edit in SMALL_CROPS:
        shutil.rmtree(folder / edit)
    for path in folder.rglob("*.jpg"):
        os.utime(path, (0, 0))  # Older than the originals, so that age is no help.
    index.add(folder)
    true, found = pairs(families.values()), pairs(group.paths for group in index.duplicates())
    # corel1k holds a few pictures twice, which the truth does not know of. They count as errors all the same.
    report("duplicates: pair recall", len(true & found) / len(true), at_least=0.98, detail=f"of {len(true)}")
    report("duplicates: pair precision", len(true & found) / len(found), at_least=0.995, detail=f"of {len(found)}")
    index.forget(*(folder / edit for edit in UNTELLABLE))
    leaders = [group.paths[0] for group in index.duplicates() if group.paths[0] in source_of]
    led = mean(leader in families for leader in leaders)
    report("groups led by the original", led, at_least=0.97, detail=f"of {len(leaders)}")


def pairs(groups):
    return {pair for group in groups for pair in itertools.combinations(sorted(group), 2)}


def main():
    with scratch_folder() as temporary:
        folder = Path(temporary).resolve()
        truth = make_copies(folder / "copies", int(sys.argv[1]) if sys.argv[1:] else SEED)
        with Index(folder / "library") as index:
            index.add(picture_set("landmarks"), picture_set("corel1k"))
        with Index(folder / "library") as index:  # Closing has emptied SQLite's log.
            report("kB stored per picture", index.info().bytes_on_disk / len(index) / 1000, at_most=16)
            measure_locate(index, truth)
            if hard := os.environ.get("LOOKALIKE_HARD_COPIES"):
                measure_hard_copies(index, Path(hard))
            measure_strangers(index)
            measure_duplicates(index, truth, folder / "copies")
        with Index(folder / "holidays") as index:
            index.add(picture_set("holidays"))
            measure_objects(index)
        measure_templates(folder / "templates", TEMPLATE_SEED)
    for points in (384, 2000):
        measure_landmarks(points)


if __name__ == "__main__":
    main()
