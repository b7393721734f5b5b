import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookalike import evaluate
from lookalike.datasets.evaluation.metrics import METRICS, Metric
from lookalike.errors import ArgumentError

NAMES = ["a/0.png", "a/1.png", "b/0.png", "b/1.png"]
PLAIN_DISTANCES = {
    "cosine": lambda query, rows: 1 - rows @ query / np.linalg.norm(rows, axis=1) / np.linalg.norm(query),
    "euclidean": lambda query, rows: np.linalg.norm(rows - query, axis=1),
    "manhattan": lambda query, rows: abs(rows - query).sum(axis=1),
    "chi2": lambda query, rows: ((rows - query) ** 2 / np.where(rows + query, rows + query, 1)).sum(axis=1),
    "hamming": lambda query, rows: (rows != query).sum(axis=1),
}


def outside_scores(folder, file, metric=None):
    return evaluate(folder, methods=["lba"], descriptors=file, metric=metric).scores[1]


@pytest.mark.parametrize("name", METRICS)
@given(seed=st.integers(0, 2**32), scale=st.sampled_from([1e-60, 1.0, 1e60]))
def test_each_metric_orders_rows_as_its_plain_formula_at_any_scale(name, seed, scale):
    rng = np.random.default_rng(seed)
    descriptors = rng.random((20, 37)) * (rng.random((20, 37)) < 0.6)
    metric = Metric(name)
    rows = metric.prepare(descriptors * scale)
    ordered = PLAIN_DISTANCES[name](descriptors[0], descriptors)[np.argsort(-metric.score(rows[0], rows))]
    assert (np.diff(ordered) > -1e-5).all()


def test_descriptors_are_scored_beside_the_methods_whatever_their_order(line):
    folder, write = line
    # At 0, 3, 4 and 9, only the outer two have their classmate nearest. The inner two have it second and third.
    file = write([[9], [0], [4], [3]], ["./b/1.png", "a/0.png", "b/0.png", "a/1.png"])
    scores = outside_scores(folder, file, "euclidean")
    assert (scores.method, scores.weights, scores.vocabulary) == ("mine.npz (euclidean)", None, None)
    assert (scores.arr, scores.map) == pytest.approx((0.75, (1 + 1 / 2 + 1 / 3 + 1) / 4))


def test_cosine_is_the_default_and_ignores_length(line):
    folder, write = line
    file = write(np.array([[1, 0], [100, 1], [0, 1], [1, 100]], np.uint8))
    assert (outside_scores(folder, file).arr, outside_scores(folder, file, "manhattan").arr) == (1, 0.625)


def test_zero_rows_tie_and_go_by_path(line):
    folder, write = line
    assert outside_scores(folder, write(np.zeros((4, 3)))).arr == 0.75


def test_unreadable_pictures_need_no_descriptor(line):
    folder, write = line
    (folder / "a" / "bad.jpg").write_bytes(b"not a picture")
    assert outside_scores(folder, write(np.eye(2).repeat(2, axis=0))).arr == 1


@pytest.mark.parametrize(
    ("descriptors", "paths", "message"),
    [
        (np.ones((3, 2)), NAMES[:3], "no descriptor for b/1.png"),
        (np.ones((5, 2)), [*NAMES, "c/0.png"], "lists c/0.png, which is not in"),
        (np.ones((5, 2)), [*NAMES, "a/1.png"], "a/1.png more than once"),
        (np.ones((3, 2)), NAMES, "4 paths but 3 rows"),
        ([[1], [1], [np.nan], [1]], NAMES, "b/0.png holds NaN"),
        ([[1], [np.inf], [1], [1]], NAMES, "a/1.png holds NaN or infinity"),
        (np.ones((4, 2)), np.array(NAMES, object), "pickled"),
        (np.ones(4), NAMES, "matrix of numbers"),
        (np.ones((4, 0)), NAMES, "matrix of numbers"),
        ([["x"]] * 4, NAMES, "matrix of numbers"),
        (np.ones((4, 2)), [1, 2, 3, 4], "list of strings"),
    ],
)
def test_bad_content_gets_one_clear_line(line, descriptors, paths, message):
    folder, write = line
    with pytest.raises(ArgumentError, match=f"^.*{message}.*$"):
        outside_scores(folder, write(descriptors, paths))


def test_bad_files_and_metrics_get_one_clear_line(line, tmp_path):
    folder, write = line
    np.savez(tmp_path / "other.npz", rows=np.ones((4, 2)))
    for file, metric, message in [
        (tmp_path / "absent.npz", None, "cannot read"),
        (tmp_path / "other.npz", None, "must hold two arrays"),
        (folder / NAMES[0], None, "not an .npz file"),
        (write(-np.ones((4, 2))), "chi2", "negative"),
        (write(-np.ones((4, 2))), "taxicab", "choose one of cosine"),
    ]:
        with pytest.raises(ArgumentError, match=message):
            outside_scores(folder, file, metric)
