import json
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import save_scene

from lookalike import Index
from lookalike.methods import tile_kernels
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


@pytest.mark.parametrize("is_x86", [False, True])
def test_the_form_for_either_processor_is_exact_on_this_one(monkeypatch, is_x86):
    monkeypatch.setattr(tile_kernels, "_IS_X86", is_x86)
    left, right = np.random.default_rng(0).integers(-2000, 2000, (2, 2 * TILE_COLUMNS, 30), np.int16)
    product = numba.njit(tile_kernels.multiply.py_func)(left, tiled(right), 14)
    np.testing.assert_array_equal(product, np.floor(left.astype(np.int64) @ right.T / 2**14 + 0.5))


@given(operands())
def test_the_nearest_is_found_to_within_the_stated_distance(pair):
    samples, vectors = pair
    distances = np.square(samples[:, None].astype(np.int64) - vectors).sum(axis=2)
    chosen = distances[np.arange(len(samples)), Choices(vectors).nearest(samples)]
    assert (chosen <= distances.min(axis=1) + 4 * MOST_CHOICES).all()


@pytest.mark.parametrize("refusal", ["at import", "at the first call"])
def test_a_numba_that_refuses_the_kernels_gives_the_same_rows(tmp_path, refusal):
    program = f"""if True:
        import sys, lookalike
        from lookalike.methods import tile_kernels
        if {refusal == "at import"}:
            sys.modules[tile_kernels.__name__] = None
        tile_kernels.multiply = tile_kernels.nearest = lambda *arguments: 1 / 0
        print(lookalike.Index(sys.argv[1]).describe(sys.argv[2]).tolist())
    """
    picture = save_scene(tmp_path / "a.png", 1)
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "index", picture], capture_output=True, text=True)
    with Index(tmp_path / "index") as index:
        assert json.loads(done.stdout) == index.describe(picture).tolist()
    assert done.stderr.count("slower ones are used") == 1
