import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookalike.methods.registry import load_method
from lookalike.ranking import rank as ranking


def library(count, seed):
    """Rows with repeats, and a query."""
    dense, rng = load_method("dense"), np.random.default_rng(seed)
    vectors = rng.normal(size=(2, 1, 252)) + rng.normal(size=(2, count, 252))
    rows = dense.layout.pack(*vectors.astype(np.float32))[rng.integers(count, size=count)]
    return dense, dense.combine(rows[:1], dense.default_weights), rows


@given(st.integers(1, 900), st.integers(1, 1000), st.integers(0, 99))
def test_a_shorter_top_is_the_start_of_a_longer_one_however_the_rows_lie(count, top, seed):
    method, query, rows = library(count, seed)
    positions, scores = ranking.rank(method, query, [rows], count)
    assert sorted(positions) == list(range(count))
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert (np.diff(scores) <= 0).all()
    order = np.random.default_rng(seed).permutation(count)
    found, found_scores = ranking.rank(method, query, np.array_split(rows[order], 2), top)
    np.testing.assert_array_equal(found_scores, scores[: len(found)])
    assert set(order[found]) == set(positions[: len(found)])
    assert len(found) >= min(top, count)


def test_the_shortlist_is_taken_among_the_allowed_rows():
    method, query, rows = library(1500, 0)
    allowed = np.arange(1500) % 3 == 1
    positions, scores = ranking.rank(method, query, [rows], 450, allowed=allowed)
    alone, alone_scores = ranking.rank(method, query, [rows[allowed]], 450)
    np.testing.assert_array_equal(positions, np.flatnonzero(allowed)[alone])
    np.testing.assert_array_equal(scores, alone_scores)


@pytest.mark.parametrize("workers", [2, 3])
def test_threads_change_no_score(monkeypatch, workers):
    method, query, rows = library(700, 0)
    monkeypatch.setattr(ranking, "_BYTES_PER_THREAD", 1000)
    alone, shared = (ranking.rank(method, query, [rows], 700, workers=count) for count in (1, workers))
    np.testing.assert_array_equal(alone, shared)


@pytest.mark.parametrize("top", [5, 450, 900])
def test_a_counter_example_sends_its_like_to_the_end_and_leaves_the_rest(top):
    method, query, rows = library(900, 0)
    positions, scores = ranking.rank(method, query, [rows], 900)
    wrong = rows[positions[10]]
    against = method.combine(wrong[None], method.default_weights)
    stays = 1 - method.score(against, rows[positions]) >= 0.8 * (1 - method.score(query, rows[positions]))
    found, found_scores = ranking.rank(method, query, [rows], top, unlike=[against])
    assert not stays[10]
    assert found.tolist() == [*positions[stays], *positions[~stays]][: len(found)]
    assert found_scores[: stays.sum()].tolist() == scores[stays][: len(found)].tolist()
