import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lookalike.methods.products import Choices, multiply
from lookalike.methods.tiles import MOST_CHOICES, TILE_COLUMNS, TILE_ROWS, tiled


@st.composite
def operands(draw):
    rng, numbers = np.random.default_rng(draw(st.integers(0, 99))), 2 * draw(st.integers(1, 30))
    counts = TILE_ROWS * draw(st.integers(1, 5)), TILE_COLUMNS * draw(st.integers(1, 8))
    return [rng.integers(-2000, 2000, (count, numbers), np.int16) for count in counts]


@given(operands())
def test_products_are_exact(pair):
    left, right = pair
    expected = np.floor(left.astype(np.int64) @ right.T / 2**14 + 0.5)
    np.testing.assert_array_equal(multiply(left, tiled(right), 14), expected)


@given(operands())
def test_the_nearest_is_found_to_within_the_stated_distance(pair):
    samples, vectors = pair
    distances = np.square(samples[:, None].astype(np.int64) - vectors).sum(axis=2)
    chosen = distances[np.arange(len(samples)), Choices(vectors).nearest(samples)]
    assert (chosen <= distances.min(axis=1) + 4 * MOST_CHOICES).all()
