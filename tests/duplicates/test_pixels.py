import cv2
import numpy as np
import pytest
from edits import photo
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lookalike.duplicates.compare.pixels import prediction, resampling
from lookalike.duplicates.compare.pixels.dct import block_coefficients, unexplained
from lookalike.duplicates.compare.pixels.halving import halved_chroma, halved_luma
from lookalike.duplicates.compare.pixels.local_change import block_statistics
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.prediction import predict, predict_whole
from lookalike.duplicates.compare.pixels.registration import register
from lookalike.duplicates.compare.pixels.residual import BANDS, residual_of
from lookalike.media.picture import Picture


@given(st.integers(1, 20), st.integers(1, 70), st.integers(0, 99))
def test_halved_luma_and_chroma_are_those_of_the_halved_colours(height, width, seed):
    pixels = (planes := planes_of(np.random.default_rng(seed), height, width)).pixels
    assert halved_luma(planes.grey) == pytest.approx(cv2.pyrDown(planes.grey.astype(np.float64)), abs=1e-3)
    red, green, blue = cv2.pyrDown(pixels.astype(np.float64)).transpose(2, 0, 1)
    grey = 0.299 * red + 0.587 * green + 0.114 * blue
    assert halved_chroma(pixels) == pytest.approx(np.dstack([(red - grey) / 1.402, (blue - grey) / 1.772]), abs=1e-3)


@given(st.integers(0, 99))
def test_residuals_are_summed_by_octave_of_contrast(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.random((2, 9, 13), np.float32)
    contrast, inside = rng.integers(0, 256, (9, 13), np.uint8), rng.integers(0, 2, (9, 13), np.uint8)
    bands = np.floor(np.log2(np.maximum(contrast.astype(float), 1)))
    parts = [np.abs(first - second)[(bands == band) & (inside > 0)] for band in range(BANDS)]
    plain = [(len(part), part.sum() / max(1, len(part)), part.max(initial=0)) for part in parts]
    assert np.transpose(residual_of(first, second, contrast, inside)) == pytest.approx(np.array(plain), abs=1e-5)


def test_registration_finds_a_fraction_of_a_pixel_despite_a_change_of_tone_and_a_sticker():
    source = cv2.GaussianBlur(np.asarray(photo(1).convert("L"), np.float32), (0, 0), 1.5)
    truth = np.array([[1.001, 0, 0.4], [0, 1.001, -0.7], [0, 0, 1]])
    target = 0.8 * cv2.warpAffine(source, truth[:2], (440, 320), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP) + 9
    target[100:140, 50:200] = 255
    corners = np.array([[0, 0, 1], [440, 320, 1]]).T
    assert register(source, np.eye(3), target).correction @ corners == pytest.approx(truth @ corners, abs=0.08)


RESIZERS = [
    *(lambda image, size, how=how: image.resize(size, how) for how in (Image.LANCZOS, Image.BICUBIC, Image.BILINEAR)),
    *(
        lambda image, size, how=how: Image.fromarray(cv2.resize(np.asarray(image), size, interpolation=how))
        for how in (cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_NEAREST)
    ),
]


@pytest.mark.parametrize("resize", RESIZERS)
@pytest.mark.parametrize("size", [(97, 71), (313, 227), (701, 509)])
def test_a_prediction_is_what_pillow_or_opencv_gives_up_to_rounding(resize, size):
    other, own = (Planes(Picture(np.asarray(each), *each.size)) for each in (photo(1), resize(photo(1), size)))
    found = predict(own, other)
    assert found.error < 0.55
    assert np.std((predict_whole(own, other, found.filter) - own.grey)[4:-4, 4:-4]) < 0.65


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 99))
def test_blocks_are_transformed_and_summed_as_by_the_plain_formulas(height, width, seed):
    rng = np.random.default_rng(seed)
    plane, steps = rng.normal(0, 9, (height, width)).astype("f"), rng.integers(1, 20, (8, 8)).astype("f")
    places = [(y, x) for y in range(0, height - 7, 8) for x in range(0, width - 7, 8)]
    blocks = np.reshape([plane[y : y + 8, x : x + 8] for y, x in places], (-1, 8, 8))
    plain = np.reshape([cv2.dct(block) for block in blocks], (-1, 64))
    assert block_coefficients(plane[None]) == pytest.approx(plain, abs=1e-3)
    excess = np.maximum(np.abs(plain) - steps.ravel() / 2, 0)
    assert unexplained(plane, steps).ravel() == pytest.approx(np.square(excess).sum(axis=1) / 64, abs=1e-3)


@given(st.integers(1, 20), st.integers(1, 150), st.integers(0, 7), st.integers(0, 7))
def test_block_statistics_cover_the_picture_on_any_grid(height, width, above, before):
    rng, steps = np.random.default_rng(width), np.full((8, 8), 9, "f")
    planes, predicted = planes_of(rng, height, width), rng.uniform(0, 255, (height, width)).astype("f")
    margins = (above, -(above + height) % 8), (before, -(before + width) % 8)
    values, errors = np.pad(predicted, margins, "edge"), np.pad(predicted - planes.grey, margins)
    is_clipped = np.pad(np.isin(planes.pixels, (0, 255)).any(axis=2), margins)
    means = [
        each.reshape(len(each) // 8, 8, -1, 8).mean(axis=(1, 3)) for each in (values, values**2, errors, is_clipped)
    ]
    plain = *means[:3], unexplained(errors, steps), means[3] > 0
    np.testing.assert_allclose(
        block_statistics(predicted, planes.grey, planes.pixels, above, before, steps), plain, 1e-4, 1e-3
    )


def planes_of(rng, height, width):
    return Planes(Picture(rng.integers(0, 256, (height, width, 3), np.uint8), width, height))


def cubic(x, slope):
    return np.where(x < 1, ((slope + 2) * x - slope - 3) * x * x + 1, (x < 2) * slope * (((x - 5) * x + 8) * x - 4))


def plain_weights(method, old, new):
    span = old / new
    offsets = np.arange(old) - ((np.arange(new)[:, None] + 0.5) * span - 0.5) - 1e-4
    x, wide = np.abs(offsets), np.abs(offsets) / max(1, span)
    weights = [
        np.sinc(wide) * np.sinc(wide / 3) * (wide < 3),
        cubic(wide, -0.5),
        np.maximum(0, 1 - wide),
        wide <= 0.5,
        np.clip((span + 1) / 2 - x, 0, min(1, span)),
        cubic(x, -0.75),
        np.maximum(0, 1 - x),
        np.abs(offsets + span / 2 - 2e-4) <= 0.5,
    ][method]
    return weights / (weights.sum(axis=1, keepdims=True) + 1e-9)


@pytest.mark.parametrize("method", resampling.FILTERS)
@given(st.tuples(*[st.integers(1, 90)] * 4))
def test_resampling_is_two_products_with_the_filters_weights(method, sides):
    grey, found = planes_of(np.random.default_rng(0), *sides[:2]).grey, np.empty(sides[2:], np.float32)
    resampling.resample(grey, sides[2:], method, 0, 0, found)
    plain = plain_weights(method, *sides[::2]) @ grey @ plain_weights(method, *sides[1::2]).T
    np.testing.assert_allclose(found, np.clip(plain, 0, 255), atol=0.02)


def test_windows_are_cut_and_rated_as_by_the_plain_formulas():
    pixels, corners = planes_of(np.random.default_rng(0), 40, 50).pixels, np.array([[3, 5], [24, 34]])
    windows = np.array([pixels[y : y + 16, x : x + 16] for y, x in corners]).astype(int)
    luma, is_clipped = prediction.cut_windows(pixels, corners, 16)
    np.testing.assert_allclose(luma, windows @ [0.299, 0.587, 0.114], atol=1e-3)
    np.testing.assert_array_equal(is_clipped, np.isin(windows, (0, 255)).any(axis=3))
    steps, clipped = np.abs(np.diff(windows[:, ::4, :, 1])).sum(axis=(1, 2)) / 64, np.abs(windows[:, ::4] - 127.5) > 125
    np.testing.assert_allclose(
        prediction.window_merits(pixels, corners, 16), steps / (1 + 200 * clipped.mean(axis=(1, 2, 3)))
    )
