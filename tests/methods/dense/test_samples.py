"""The kernels from pixels to samples, against plain NumPy."""

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from samples import scene

from lookalike.methods.dense import canvas, cells, samples
from lookalike.methods.dense.borders import inside_borders

AREA = 240 * 160
PIXELS = np.asarray(scene(0, (240, 160)))
NOISE = np.random.default_rng(0).integers(0, 256, (160, 240, 3), np.uint8)


def block_means(values, side):
    return values.reshape(values.shape[0] // side, side, -1, side).mean(axis=(1, 3))


def signed_root(values):
    return np.sign(values) * np.sqrt(np.abs(values))


def planes_of(pixels):
    """For each size, shape (3, height + 2, width + 2)."""
    values, levels = canvas.empty_canvas(*pixels.shape[:2])
    canvas.fill_canvas(np.array(pixels), values, levels)
    return [
        as_strided(values[start - stride - 1 :], (3, height + 2, width + 2), (4 * step, 4 * stride, 4)).copy()
        for start, height, width, stride, step in levels
    ]


def plain_cells(planes):
    def at(plane, down=0, across=0):
        return np.roll(plane.astype(float), (-down, -across), (0, 1))[1:-1, 1:-1]

    light, *colours = planes
    means = [block_means(at(plane), 4) for plane in planes]
    spreads = [np.sqrt(np.maximum(block_means(at(p) ** 2, 4) - m**2, 0)) for p, m in zip(planes, means, strict=True)]
    tints = [(block_means(at(planes[n]) * at(light), 4) - means[0] * means[n]) / (spreads[0] + 2) for n in (1, 2)]
    gradient = at(light, 0, 1) - at(light, 0, -1) + 1j * (at(light, 1) - at(light, -1))
    slopes = []
    for direction in range(8):
        # The gradient as a sum of the two nearest of eight unit vectors.
        gap = np.abs(np.angle(gradient * np.exp(-1j * direction * np.pi / 4)))
        slopes.append(np.abs(gradient) * np.sin(np.maximum(np.pi / 4 - gap, 0)) / np.sin(np.pi / 4))
    seconds = [
        at(light, 0, 1) + at(light, 0, -1) - 2 * at(light),
        at(light, 1) + at(light, -1) - 2 * at(light),
        (at(light, 1, 1) + at(light, -1, -1) - at(light, 1, -1) - at(light, -1, 1)) / 2,
    ]
    curves = [np.maximum(sign * second, 0) for second in seconds for sign in (1, -1)]
    change = sum(np.abs(at(p, 0, 1) - at(p, 0, -1)) + np.abs(at(p, 1) - at(p, -1)) for p in colours)
    return np.dstack([*means, *spreads, *tints, *(block_means(each, 4) for each in (*slopes, *curves, change))])


@pytest.mark.parametrize("pixels", [PIXELS, NOISE])
def test_the_pyramid_is_lab_halved_twice(pixels):
    first, *smaller = (level[:, 1:-1, 1:-1] for level in planes_of(pixels))
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * (2.55, 1, 1) - (128, 0, 0)
    np.testing.assert_allclose(first.transpose(1, 2, 0), lab, atol=1.2)
    for side, level in zip((2, 4), smaller, strict=True):
        np.testing.assert_allclose(level, [block_means(plane, side) for plane in first], atol=1e-3)


def test_each_level_repeats_its_edges():
    for level in planes_of(NOISE):
        np.testing.assert_array_equal(level, np.pad(level[:, 1:-1, 1:-1], [(0, 0), (1, 1), (1, 1)], "edge"))


@pytest.mark.parametrize("pixels", [PIXELS, NOISE])
def test_cells_follow_their_formulas(pixels):
    for number, planes in enumerate(planes_of(pixels)):
        np.testing.assert_allclose(cells.measure(pixels, AREA).level(number), plain_cells(planes), atol=0.1)


@pytest.mark.parametrize("numbers", [12, 14])
def test_macro_samples_follow_their_formula(numbers):
    levels = cells.measure(PIXELS, AREA)
    cell = np.concatenate([levels.level(number).reshape(-1, cells.CHANNELS) for number in range(3)]).T
    slopes, curves = cell[cells.SLOPES : cells.CURVES], cell[cells.CURVES : cells.COLOUR_SLOPE]
    lead = np.abs(np.exp(0.5j * np.pi * np.arange(8)) @ slopes)
    grain = np.minimum(1.5 * np.array([curves[0] + curves[2], curves[1] + curves[3], lead]) / (1 + slopes.sum(0)), 4)
    factors = np.array([0.14, 0.14, 0.25, 0.4, 0.4, 0.3, 0.3])[:, None]
    expected = np.vstack([0.01 * cell[0], factors * signed_root(cell[1:8]), grain, 0.1 * np.sqrt(cell[-1])]).T
    upright = [slopes[0] + slopes[4] - slopes[2] - slopes[6], slopes[2] - slopes[6]] / (1 + slopes.sum(0))
    expected = np.hstack([expected, 0.6 * 1.5 * upright.T])[:, :numbers]
    found = samples.macro_samples(levels, numbers).values
    np.testing.assert_allclose(found[: len(expected)], 1024 * expected, atol=1.01)


def test_a_micro_sample_is_its_window_in_the_standard_pose():
    planes = planes_of(NOISE)[0]
    found = samples.micro_samples(cells.measure(NOISE, AREA), samples.MICRO_NUMBERS)
    for row, column in [(0, 0), (3, 17), (20, 5), (38, 58), (11, 11), (30, 41)]:
        patch = planes[:, 4 * row : 4 * row + 10, 4 * column : 4 * column + 10]
        poses = [plain_cells(np.rot90(side, turns, (1, 2))) for side in (patch, patch[:, ::-1]) for turns in range(4)]
        (window,) = filter(is_standard, poses)
        texture = window[..., cells.SLOPES : cells.COLOUR_SLOPE]
        contrast = texture.sum() / 4
        extras = 0.0004 * window[..., 0].mean(), 0.03 * np.sqrt(contrast)
        expected = [*0.5 * np.sqrt(texture.ravel() / (contrast + 1)), *extras]
        np.testing.assert_allclose(found.values[row * found.grids[0][1] + column], 1024 * np.array(expected), atol=1.1)


def is_standard(window):
    slopes = window[..., cells.SLOPES : cells.CURVES].sum(axis=(0, 1))
    gradient = np.exp(0.25j * np.pi * np.arange(8)) @ slopes
    return gradient.real > 0 and gradient.imag > 0 and slopes[0] + slopes[4] > slopes[2] + slopes[6]


@pytest.mark.parametrize(("rows", "columns"), [((9, 14), (20, 3)), ((30, 30), (0, 0)), ((0, 0), (12, 12))])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_frame_or_letterbox_is_taken_off(rows, columns, shade):
    framed = np.pad(NOISE, [rows, columns, (0, 0)], constant_values=shade)
    np.testing.assert_array_equal(framed[inside_borders(framed)], NOISE)


def test_a_plain_sky_and_a_plain_background_are_no_borders():
    sky = np.pad(NOISE, [(50, 0), (0, 0), (0, 0)], constant_values=200)
    ball = cv2.circle(np.full((400, 400, 3), 255, np.uint8), (200, 200), 150, (200, 0, 0), -1)
    for pixels in (sky, ball):
        assert pixels[inside_borders(pixels)].shape == pixels.shape
