import shutil

import numpy as np
import pytest
from PIL import Image
from samples import save_scenes

from lookalike import Index, evaluate, train
from lookalike.datasets.evaluation.labelled import find_classes
from lookalike.datasets.evaluation.measures import measure
from lookalike.errors import LookalikeError
from lookalike.methods.paper.method import Paper
from lookalike.methods.registry import PAPER_COMPARISON


def four(scores):
    return scores.arr, scores.anmrr, scores.map, scores.p10


@pytest.mark.parametrize(
    ("method", "weights"), [*((name, None) for name in PAPER_COMPARISON), ("paper", (1, 3)), ("dense", None)]
)
def test_the_figures_are_those_of_searching_an_index(folder, tmp_path, method, weights):
    # Copies in another class, and blank pictures that tie, test the order of equals.
    shutil.copy(folder / "cats" / "0.jpg", folder / "ants" / "copy.jpg")
    shutil.copy(folder / "cats" / "0.jpg", folder / "bees" / "copy.jpg")
    for side, name in enumerate(["ants", "bees", "cats"], 20):
        Image.new("RGB", (side, side), "teal").save(folder / name / "blank.png")
    with Index(tmp_path / "index", method=method, keypoints=False) as index:
        index.add(folder)
        measures = []
        for query in folder.glob("*/*"):
            matches = index.search(query, top=len(index), weights=weights)
            measures.append(measure(np.flatnonzero([each.path.parent == query.parent for each in matches]) + 1, 9))
    (scores,) = evaluate(folder, methods=method, weights=weights and [weights]).scores
    assert four(scores) == pytest.approx(np.nanmean(measures, axis=0))


def test_by_default_the_paper_meets_its_baselines(folder):
    report = evaluate(folder)
    assert [(each.method, each.weights, each.vocabulary_source) for each in report.scores] == [
        ("sift", None, "built-in"),
        ("sift-color", None, "built-in"),
        ("dcd", None, None),
        ("lba", None, None),
        ("paper", (0.7, 0.3), "built-in"),
    ]
    assert (report.pictures, report.skipped, report.page) == (16, [], None)


def test_each_query_counts_once_and_a_class_of_one_has_no_precision(folder):
    (scores,) = evaluate(folder, methods=["lba"]).scores
    classes = list(scores.classes.values())
    assert [each.pictures for each in classes] == [7, 5, 3, 1]
    assert four(scores.classes["dogs"]) == (1, 0, None, None)
    assert scores.arr == pytest.approx(sum(each.arr * each.pictures for each in classes) / 16)
    assert scores.map == pytest.approx(sum(each.map * each.pictures for each in classes[:3]) / 15)


def test_each_picture_is_described_once_for_all_weights(folder, tmp_path, monkeypatch):
    described, describe = [], Paper.describe
    monkeypatch.setattr(Paper, "describe", lambda self, batch: described.extend(batch) or describe(self, batch))
    report = evaluate(folder, methods=["paper", "sift-color"], weights=[(2, 0), (0, 1)], report=tmp_path / "report")
    macro, micro, sift_color = report.scores
    assert len(described) == 16
    assert (macro.weights, micro.weights, sift_color.weights) == ((1, 0), (0, 1), None)
    assert four(micro) == four(sift_color) != four(macro)


def test_loose_and_unreadable_files_are_named_and_change_no_figure(folder):
    before = evaluate(folder, methods=["lba"])
    shutil.copy(folder / "ants" / "0.jpg", folder / "loose.jpg")
    (folder / "empty").mkdir()
    (folder / "ruins").mkdir()
    for name in ("ants/bad.jpg", "ruins/bad.png"):
        (folder / name).write_bytes(b"not a picture")
    after = evaluate(folder, methods=["lba"], workers=1)
    assert [path for path, _ in after.skipped] == [
        folder / "ants/bad.jpg",
        folder / "loose.jpg",
        folder / "ruins/bad.png",
    ]
    assert (after.pictures, after.scores) == (16, before.scores)


def test_pictures_in_deeper_folders_belong_to_the_top_one(folder):
    save_scenes(folder / "dogs" / "puppies", 2, start=50)
    assert evaluate(folder, methods=["lba"]).scores[0].classes["dogs"].pictures == 3


def test_progress_reaches_the_end_of_each_stage(folder):
    steps = []
    evaluate(folder, methods=["lba", "dcd"], progress=steps.append)
    assert {step.stage: (step.done, step.total) for step in steps} == {"describing": (16, 16), "ranking": (32, 32)}


def test_a_vocabulary_goes_to_the_methods_that_it_fits(folder, tmp_path):
    trained = train(folder, tmp_path / "words.npz", method="sift")
    sift, paper = evaluate(folder, methods=["sift", "paper"], vocabulary=trained.path).scores
    assert (sift.vocabulary, sift.vocabulary_source, paper.vocabulary_source) == (trained.digest, "file", "built-in")
    with pytest.raises(LookalikeError, match="for the method sift, not paper or lba"):
        evaluate(folder, methods=["paper", "lba"], vocabulary=trained.path)


def test_training_on_the_folder_follows_the_seed(folder):
    first, again, other = (evaluate(folder, methods="sift", train=True, seed=seed).scores[0] for seed in (1, 1, 2))
    assert first == again
    assert (first.vocabulary_source, first.vocabulary == other.vocabulary) == ("trained", False)


def test_the_training_sample_takes_the_classes_in_turn(folder):
    classes = [path.parent.name for path in find_classes(folder).sample(2, seed=0)]
    assert (sorted(classes[:4]), sorted(classes[4:])) == (["ants", "bees", "cats", "dogs"], ["ants", "bees", "cats"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["nonesuch"]}, "no method 'nonesuch'"),
        ({"weights": [(-1, 2)]}, "not negative"),
        ({"weights": (0.7, 0.3)}, "two numbers"),
        ({"methods": ["lba"], "weights": [(1, 1)]}, "no macro and micro parts"),
        ({"methods": ["lba"], "train": True}, "no vocabulary to train"),
        ({"train": True, "vocabulary": "words.npz"}, "not both"),
        ({"train": True, "seed": -1}, "seed"),
        ({"vocabulary": "absent.npz"}, "cannot read the vocabulary"),
        ({"model": "some/model"}, "uses no model"),
        ({"metric": "cosine"}, "only for a file of descriptors"),
        ({"workers": 0}, "at least 1"),
        ({"report": __file__}, "cannot make the report's folder"),
    ],
)
def test_mistakes_get_one_clear_line(folder, options, message):
    with pytest.raises(LookalikeError, match=f"^.*{message}.*$"):
        evaluate(folder, **options)


def test_a_folder_without_readable_classes_gets_one_clear_line(folder, tmp_path):
    with pytest.raises(LookalikeError, match="is not a folder"):
        evaluate(tmp_path / "absent")
    with pytest.raises(LookalikeError, match="has no classes"):
        evaluate(folder / "ants")
    (tmp_path / "ruins" / "a").mkdir(parents=True)
    (tmp_path / "ruins" / "a" / "bad.jpg").touch()
    with pytest.raises(LookalikeError, match=r"can be read \(bad.jpg: the file is empty\)"):
        evaluate(tmp_path / "ruins", methods=["lba"])
