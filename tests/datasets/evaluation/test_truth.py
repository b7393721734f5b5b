import json

import pytest

import lookalike
from lookalike import ArgumentError


@pytest.fixture
def mean_precision(line, tmp_path):
    """The pictures lie on a line, so `a/0.png` ranks them in the order of their names."""
    folder, write = line
    rows = write([[0.0], [1.0], [2.0], [3.0]])

    def score(text, suffix="csv"):
        (truth := tmp_path / f"truth.{suffix}").write_text(text)
        return lookalike.evaluate(folder, methods=[], descriptors=rows, metric="euclidean", truth=truth).scores[-1].map

    return score


def test_junk_is_left_out_and_numbered_columns_count(mean_precision):
    assert mean_precision("query,relevant\na/0.png,b/0.png") == pytest.approx(1 / 2)
    assert mean_precision("query,relevant,junk\na/0.png,b/0.png,a/1.png") == 1
    assert mean_precision("query,relevant,relevant2\na/0.png,b/0.png,b/1.png") == pytest.approx((1 / 2 + 2 / 3) / 2)
    query = {"path": "a/0.png", "relevant": ["b/0.png"], "junk": ["a/1.png"]}
    assert mean_precision(json.dumps({"queries": [query]}), "json") == 1


def test_an_unknown_column_or_key_is_refused_by_name(mean_precision):
    with pytest.raises(ArgumentError, match="hard"):
        mean_precision("query,relevant,hard\na/0.png,b/0.png,a/1.png")
    with pytest.raises(ArgumentError, match="hard"):
        mean_precision(json.dumps({"queries": [{"path": "a/0.png", "relevant": ["b/0.png"], "hard": []}]}), "json")
