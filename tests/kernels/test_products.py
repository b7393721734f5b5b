import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookalike.kernels import products
from lookalike.kernels.products import choices, multiply, multiply_by_itself, nearest
from lookalike.kernels.tiles import MOST_CHOICES, TILE_COLUMNS, TILE_ROWS, tiled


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


@pytest.mark.parametrize("shape", [(16, 32), (80, 96)])
def test_a_product_with_itself_is_exact(shape):
    vectors = np.random.default_rng(0).integers(-2000, 2000, shape, np.int16)
    np.testing.assert_array_equal(
        multiply_by_itself(vectors, 14), np.floor(vectors.astype(int) @ vectors.T / 2**14 + 0.5)
    )


@pytest.mark.parametrize("is_x86", [False, True])
def test_the_form_for_either_processor_is_exact_on_this_one(monkeypatch, is_x86):
    monkeypatch.setattr(products, "_IS_X86", is_x86)
    left, right = np.random.default_rng(0).integers(-2000, 2000, (2, 2 * TILE_COLUMNS, 30), np.int16)
    product = numba.njit(products.multiply.py_func)(left, tiled(right), 14)
    np.testing.assert_array_equal(product, np.floor(left.astype(np.int64) @ right.T / 2**14 + 0.5))


@given(operands())
def test_the_nearest_is_found_to_within_the_stated_distance(pair):
    samples, vectors = pair
    distances = np.square(samples[:, None].astype(np.int64) - vectors).sum(axis=2)
    chosen = distances[np.arange(len(samples)), nearest(samples, *choices(vectors))]
    assert (chosen <= distances.min(axis=1) + 4 * MOST_CHOICES).all()
