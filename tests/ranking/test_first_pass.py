"""Searching a large library by the signs of its rows."""

import numpy as np
import pytest
from samples import save_scenes, scene

from lookalike.methods.registry import load_method
from lookalike.ranking import first_pass, signs
from lookalike.ranking.first_pass import signs_of
from lookalike.ranking.rank import rank
from lookalike.store import matrix

DENSE = load_method("dense")


@pytest.fixture(autouse=True)
def _call_small_libraries_large(monkeypatch):
    for name, value in {"MOST_SCANNED": 10, "_FEWEST_PICKED": 1500, "_ROWS_AT_ONCE": 1000}.items():
        monkeypatch.setattr(first_pass, name, value)


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(2, 6000, 12)) @ rng.normal(size=(2, 12, 252)) + 2 * rng.normal(size=(2, 6000, 252))
    return DENSE.layout.pack(*vectors.astype(np.float32))


def ranked(rows, number, top, *, by_signs, weights=(0.5, 0.5), **options):
    blocks = np.split(rows, [len(rows) - 70])
    query = DENSE.combine(rows[number : number + 1], weights)
    return rank(DENSE, query, blocks, top, signs=list(map(signs_of, blocks)) if by_signs else (), **options)


@pytest.mark.parametrize("count", [0, 1, 64, 131])
def test_agreement_sums_the_weights_of_shared_signs(rows, count):
    numbers = np.random.default_rng(count).normal(size=512).astype(np.float32)
    weights = np.minimum(np.rint(2.2 * np.abs(numbers) / np.abs(numbers).mean()), 7)
    expected = ((rows[:count] < 0) == (numbers < 0)) @ weights
    np.testing.assert_array_equal(signs.agreement(signs.planes_of(numbers), signs_of(rows[:count])), expected)


@pytest.mark.parametrize("weights", [(0.5, 0.5), (1, 0), (0.1, 0.9)])
@pytest.mark.parametrize("share", [None, 0.6, 0.1, 0])
def test_it_finds_what_a_full_scan_finds(rows, weights, share, monkeypatch):
    monkeypatch.setattr(first_pass, "_FEWEST_PICKED", 2400)  # Four shortlists; a real search picks 25 or more.
    allowed = None if share is None else np.random.default_rng(1).random(len(rows)) < share
    for number in (0, 5999):
        options = {"weights": weights, "allowed": allowed, "first": number}
        quick, exact = (ranked(rows, number, 10, by_signs=each, **options) for each in (True, False))
        np.testing.assert_array_equal(quick, exact)


def test_a_shorter_top_starts_a_longer_one_even_if_rows_are_missed():
    noise = DENSE.layout.pack(*np.random.default_rng(0).normal(size=(2, 9000, 252)).astype(np.float32))
    short, long, exact = (ranked(noise, 0, top, by_signs=each)[0] for top, each in [(600, 1), (9000, 1), (600, 0)])
    assert set(short) != set(exact)
    np.testing.assert_array_equal(short, long[: len(short)])
    assert sorted(long) == list(range(9000))


def test_rows_that_repeat_at_the_samples_stride_still_fill_the_list(rows):
    rows = rows.copy()
    rows[:1500:5] = rows[0]
    assert len(ranked(rows, 0, 500, by_signs=True)[0]) >= 500


def test_an_index_keeps_the_signs_of_stored_and_of_newer_rows(index, library, monkeypatch):
    monkeypatch.setattr(matrix, "_LONGEST_TAIL", 3)
    for start, count in ((0, 20), (20, 2)):
        paths = save_scenes(library, count, start)
        index.add(library)
        assert index.search(scene(start))[0].path == paths[0]
    with index._store.read() as view:
        table = index._store.table(view)
    assert [len(each) for each in table.signs] == [20, 2]
    np.testing.assert_array_equal(np.vstack(table.signs), signs_of(np.vstack(table.blocks)))


@pytest.mark.parametrize("share", [0.9, 0.5, 0.2, 0.001])
def test_allowing_some_rows_is_the_same_as_having_only_those(share):
    rng = np.random.default_rng(0)
    noise, allowed = DENSE.layout.pack(*rng.normal(size=(2, 9000, 252)).astype(np.float32)), rng.random(9000) < share
    query, only = DENSE.combine(noise[:1], (0.5, 0.5)), noise[allowed]
    places, scores = rank(DENSE, query, [only], 600, signs=[signs_of(only)])
    found = rank(DENSE, query, [noise], 600, signs=[signs_of(noise)], allowed=allowed)
    np.testing.assert_array_equal(found, (np.flatnonzero(allowed)[places], scores))
