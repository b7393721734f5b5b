"""Indexing, training and evaluating with the paper's method."""

from pathlib import Path

import cv2
from harness import WORKERS, index_afresh, on_threads, photos, picture_set, plain_decode, race, report, scratch_folder

import lookalike
from lookalike.datasets.evaluation.describing import describe_all
from lookalike.datasets.evaluation.labelled import find_classes
from lookalike.datasets.evaluation.trial import Entrant, run_trial
from lookalike.methods.registry import load_method
from lookalike.results import ignore_progress


def detect(path: Path) -> None:
    cv2.SIFT_create().detect(cv2.cvtColor(plain_decode(path), cv2.COLOR_RGB2GRAY))


def indexing() -> None:
    folder = picture_set("corel1k")
    paths = photos(folder)
    cv2.setNumThreads(0)
    peer, *times = race(
        lambda: on_threads(detect, paths),
        lambda: index_afresh(folder, method="paper"),
        lambda: index_afresh(folder, method="paper", keypoints=False),
    )
    for title, time in zip(("paper and keypoints", "paper"), times, strict=True):
        detail = f"{len(paths) / time:,.0f}/s"
        report(f"corel1k, {title} / decoding and OpenCV's SIFT detection", time / peer, at_most=1.2, detail=detail)


def training(scratch: Path) -> None:
    folder = picture_set("caltech")
    trained, indexed = race(
        lambda: lookalike.train(folder, scratch / "words.npz", method="paper", workers=WORKERS),
        lambda: index_afresh(folder, method="paper", keypoints=False),
    )
    report("caltech, training / indexing", trained / indexed, at_most=2, detail=f"{trained:.1f} s")


def evaluating() -> None:
    folder, method, described = find_classes(picture_set("corel5k")), load_method("paper"), []
    describing, ranking = race(
        lambda: described.extend(describe_all([method], folder.paths, WORKERS, ignore_progress)[0]),
        lambda: run_trial(Entrant("paper", described[0]), method.default_weights, folder, WORKERS, int),
    )
    report("corel5k, ranking and scoring / describing", ranking / describing, at_most=0.5, detail=f"{ranking:.1f} s")


if __name__ == "__main__":
    with scratch_folder() as scratch:
        indexing()
        training(Path(scratch))
        evaluating()
