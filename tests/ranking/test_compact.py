import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lookalike.ranking.compact import CompactLayout, unit


@given(st.integers(0, 99), st.floats(0, 1), st.sampled_from([(252, 252), (1536, 8)]))
def test_the_scan_gives_the_weighted_cosine(seed, share, sizes):
    rng, layout, weights = np.random.default_rng(seed), CompactLayout(*sizes), (share, 1 - share)
    parts = [rng.standard_normal((30, size), np.float32) for size in sizes]
    rows = layout.pack(*parts)
    scores = layout.score(layout.query(rows[:1], weights), rows)
    stored = layout.as_floats(rows, weights)
    np.testing.assert_allclose(scores, (1 + stored @ stored[0]) / 2, atol=1e-4)
    exact = sum(weight * unit(part) @ unit(part[0]) for weight, part in zip(weights, parts, strict=True))
    np.testing.assert_allclose(scores, (1 + exact) / 2, atol=0.006)


def test_the_largest_codes_do_not_overflow_and_zero_stays_zero():
    layout = CompactLayout(1536)
    rows = layout.pack(np.outer([1, -1, 0], np.ones(1536)).astype(np.float32))
    np.testing.assert_allclose(layout.score(layout.query(rows[:1], [1]), rows), [1, 0, 0.5], atol=1e-5)
