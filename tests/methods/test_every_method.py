"""What the protocol asks of each method that needs no download."""

import numpy as np
import pytest
from samples import METHODS_WITHOUT_MODEL, scene

from lookalike.methods.registry import load_method
from lookalike.ranking.rank import rank

RNG = np.random.default_rng(0)
ODD_PICTURES = [
    *(np.full((*size, 3), shade, np.uint8) for size, shade in [((1, 1), 0), ((3, 2), 9), ((100, 100), 255)]),
    *(RNG.integers(0, 256, (*size, 3), np.uint8) for size in [(1, 890), (890, 2), (64, 64)]),
    np.repeat(255 * (np.indices((200, 200)).sum(axis=0) % 2).astype(np.uint8)[..., None], 3, axis=2),
]


@pytest.fixture(params=METHODS_WITHOUT_MODEL)
def method(request):
    return load_method(request.param)


def scores(method, like, rows):
    return method.score(method.combine(rows[like], method.default_weights), rows)


def test_odd_pictures_get_finite_rows_and_scores(method):
    rows = method.describe(ODD_PICTURES)
    assert (rows.shape, rows.dtype) == ((len(ODD_PICTURES), method.row_width), method.row_dtype)
    assert np.isfinite(method.as_floats(rows)).all()
    for number in range(len(rows)):
        found = scores(method, [number], rows)
        assert ((found >= 0) & (found <= 1)).all()


def test_a_row_does_not_depend_on_its_batch(method):
    pictures = [np.asarray(scene(seed)) for seed in range(3)]
    np.testing.assert_array_equal(method.describe(pictures)[2], method.describe(pictures[2:])[0])


def test_examples_draw_and_counter_examples_push(method):
    rows = method.describe([np.asarray(scene(seed)) for seed in range(8)])
    assert set(np.argsort(-scores(method, [0, 1], rows))[:2]) == {0, 1}
    query, against = (method.combine(rows[[number]], method.default_weights) for number in (0, 1))
    order, found = rank(method, query, [rows], 8, unlike=[against])
    assert (order[0], found[order == 1] < 0.001) == (0, True)
