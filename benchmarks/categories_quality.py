"""`classify` and `audit`: accuracy, calibration, swapped labels, planted leaks and planted outliers."""

import json
import random
import runpy
import shutil
from pathlib import Path

import numpy as np
from harness import DATA, photos, picture_set, report, scratch_folder

import lookalike
from lookalike import Index
from lookalike.datasets.classification.doubts import doubtful_labels, outliers
from lookalike.datasets.classification.model import Neighbourhood

SEEDS = range(5)
ACCURACY = {"corel1k": {1: None, 5: 0.93, 40: 0.965}, "corel5k": {1: None, 5: 0.47, 40: 0.62}, "holidays": {1: None}}
ACCURACY["objects"] = {}
SWAPS = {"corel1k": 0.95, "corel5k": 0.55}
MAKE_COPIES = DATA.parent / "tools" / "make_copies.py"


def sorting(index: Index, name: str, count: int, target: float | None) -> None:
    folders, found = sorted(filter(Path.is_dir, picture_set(name).iterdir())), []
    for seed in SEEDS:
        rng = random.Random(seed)
        examples = {folder.name: rng.sample(photos(folder), count) for folder in folders}
        labels = index.classify(examples, within=picture_set(name), always_label=True)
        rest = (each for each in labels if each.path not in examples[each.path.parent.name])
        found += [(each.label == each.path.parent.name, each.confidence) for each in rest]
    is_right, confidence = np.array(found).T
    report(f"{name}, from {count}: accuracy", is_right.mean(), at_least=target, detail=f"said {confidence.mean():.3f}")
    if (is_sure := confidence >= 0.9).any():
        detail = f"{is_sure.mean():.0%} are that sure"
        report("  right among those with confidence ≥ 0.9", is_right[is_sure].mean(), at_least=0.9, detail=detail)


def left_out_class(index: Index, name: str, count: int) -> None:
    folders, turned_away, lost = sorted(filter(Path.is_dir, picture_set(name).iterdir())), [], []
    for seed, left_out in enumerate(folders[:: len(folders) // 10]):
        rng = random.Random(seed)
        examples = {folder.name: rng.sample(photos(folder), count) for folder in folders if folder != left_out}
        for each, forced in zip(index.classify(examples), index.classify(examples, always_label=True), strict=True):
            if each.path.parent == left_out:
                turned_away.append(each.label is None)
            elif each.path not in examples[each.path.parent.name]:
                lost.append(each.label is None and forced.label == each.path.parent.name)
    report("  a class that is left out: its pictures that get None", np.mean(turned_away))
    report("  accuracy that this costs on the others", np.mean(lost), at_most=0.01)


def left_out_words(scratch: Path) -> None:
    """Each class of `corel1k` is left out in turn, with 20 of its pictures."""
    folders, turned_away, lost = sorted(filter(Path.is_dir, picture_set("corel1k").iterdir())), [], []
    with Index(scratch / "words", keypoints=False) as index:
        index.add(*(path for folder in folders for path in photos(folder)[::5]))
        for left_out in folders:
            words = [folder.name for folder in folders if folder != left_out]
            for each, forced in zip(index.classify(words), index.classify(words, always_label=True), strict=True):
                if each.path.parent == left_out:
                    turned_away.append(each.label is None)
                else:
                    lost.append(each.label is None and forced.label == each.path.parent.name)
    report("corel1k, by words, a class that is left out: its pictures that get None", np.mean(turned_away))
    report("  accuracy that this costs on the others", np.mean(lost), at_most=0.01)


def swapped_labels(name: str, paths: list[Path], rows: np.ndarray) -> None:
    labels, around = np.unique([path.parent.name for path in paths], return_inverse=True)[1], Neighbourhood(rows)
    count, classes, shares = round(0.03 * len(paths)), labels.max() + 1, []
    for seed in SEEDS:
        rng, given = np.random.default_rng(seed), labels.copy()
        swapped = rng.choice(len(paths), count, replace=False)
        given[swapped] = (labels[swapped] + rng.integers(1, classes, count)) % classes
        suspects = [each.picture for each in doubtful_labels(around, np.arange(len(paths)), given)]
        shares.append([np.isin(swapped, suspects[:count]).mean(), np.isin(swapped, suspects).mean(), len(suspects)])
    top, listed, length = np.mean(shares, axis=0)
    detail = f"{listed:.2f} are among all {length:.0f} listed"
    report(f"{name}: swapped labels among as many top suspects", top, at_least=SWAPS[name], detail=detail)


def planted_outliers(index: Index, name: str, rows: np.ndarray) -> None:
    strangers = [index.describe(path) for path in photos(picture_set("caltech"))[7::90]]
    found = outliers(np.vstack([strangers, rows]))
    planted = np.count_nonzero(found < len(strangers))
    report(
        f"{name}: planted caltech pictures called outliers",
        planted / len(strangers),
        detail=f"{len(found) - planted} others",
    )


def leaks(name: str, scratch: Path) -> None:
    """Every fifth photo goes to the test set, so other shots of one scene often lie on both sides."""
    train, test = scratch / "train", scratch / "test"
    for number, path in enumerate(photos(picture_set(name))):
        (folder := train if number % 5 else test).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / f"{number}.jpg")
    innocent = len(photos(test))
    runpy.run_path(str(MAKE_COPIES))["make_copies"](train, test / "planted", seed=7, count=30)
    truth = json.loads((test / "planted" / "truth.json").read_text())
    planted = {(Path(each["source"]), test / "planted" / copy) for copy, each in truth.items()}
    found = set(lookalike.audit(train, against=test).leaks)
    report(f"{name}: planted leaks found", len(found & planted) / len(planted), at_least=0.95)
    detail = f"{len(found - planted)} of {len(found)}, with {innocent} other test pictures"
    report("  reported leaks that were not planted", len(found - planted) / len(found), at_most=0.01, detail=detail)
    sources, reverse = {source for source, _ in planted}, lookalike.audit(test, against=train).leaks
    report("  sources found with the two sets swapped", len({leak.copy for leak in reverse} & sources) / len(sources))


if __name__ == "__main__":
    with scratch_folder() as scratch:
        for name, targets in ACCURACY.items():
            with Index(Path(scratch, name, "index"), keypoints=False) as index:
                index.add(picture_set(name))
                for count, target in targets.items():
                    sorting(index, name, count, target)
                    left_out_class(index, name, count)
                if name in SWAPS:
                    swapped_labels(name, *index.descriptors())
                    planted_outliers(index, name, index.descriptors()[1])
            if MAKE_COPIES.is_file():
                leaks(name, Path(scratch, name).resolve())
        left_out_words(Path(scratch))
