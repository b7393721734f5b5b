import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookalike.methods.paper.blocks import macro_samples, split, working_pixels


def plain_is_macro(block):
    values = np.sort(block.reshape(16, 3).astype(float), axis=0)
    low, mid, high = values[0:2].mean(axis=0), values[7:9].mean(axis=0), values[14:16].mean(axis=0)
    return np.hypot(mid - low, high - mid).max() <= 15


def block_with_green(values):
    block = np.full((4, 4, 3), 100, np.uint8)
    block[:, :, 1] = np.random.default_rng(0).permutation(values).reshape(4, 4)
    return working_pixels(block)


@pytest.mark.parametrize(
    ("values", "is_macro"),
    [
        ([100] * 16, True),
        ([91] * 2 + [100] * 12 + [112] * 2, True),  # √(9² + 12²) is exactly 15.
        ([91] * 2 + [100] * 12 + [112, 113], False),  # √(9² + 12.5²); a floor would make it 15.
        ([100] * 15 + [130], True),  # One outlier counts half.
        ([100] * 15 + [131], False),
        ([0] * 8 + [255] * 8, False),
    ],
)
def test_the_split_worked_by_equations_1_and_2(values, is_macro):
    assert split(block_with_green(values)).tolist() == [[is_macro]]


@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 40), st.integers(18, 34))
def test_the_split_is_the_plain_formula(seed, rows, columns, spread):
    pixels = np.random.default_rng(seed).integers(220, 220 + spread, (4 * rows, 4 * columns, 3), np.uint8)
    expected = [[plain_is_macro(block) for block in np.hsplit(strip, columns)] for strip in np.vsplit(pixels, rows)]
    assert split(working_pixels(pixels)).tolist() == expected


@pytest.mark.parametrize(
    ("shape", "working"), [((600, 768), (300, 384)), ((770, 500), (384, 248)), ((10, 7), (8, 4)), ((3, 9), (0, 8))]
)
def test_pictures_are_shrunk_never_enlarged_and_cut_to_whole_blocks(shape, working):
    assert working_pixels(np.zeros((*shape, 3), np.uint8)).shape == (*working, 3)


def test_macro_samples_are_the_macro_blocks_in_reading_order():
    pixels = np.arange(8 * 8 * 3, dtype=np.uint8).reshape(8, 8, 3)
    samples = macro_samples(pixels, np.array([[False, True], [True, False]]))
    assert samples.tolist() == [pixels[:4, 4:].ravel().tolist(), pixels[4:, :4].ravel().tolist()]
