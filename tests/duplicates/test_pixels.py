import cv2
import numpy as np
import pytest
from edits import photo
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lookalike.duplicates.compare.pixels.dct import block_coefficients, unexplained
from lookalike.duplicates.compare.pixels.local_change import block_moments
from lookalike.duplicates.compare.pixels.planes import Planes, halved_chroma
from lookalike.duplicates.compare.pixels.prediction import predict, predict_whole
from lookalike.duplicates.compare.pixels.registration import register
from lookalike.duplicates.compare.pixels.residual import BANDS, residual_of
from lookalike.media.picture import Picture


@given(st.integers(1, 20), st.integers(1, 20), st.integers(0, 99))
def test_halved_chroma_is_that_of_the_halved_colours(height, width, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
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
    prediction = predict(own, other)
    assert prediction.error < 0.55
    assert np.std((predict_whole(own, other, prediction.kernel) - own.grey)[4:-4, 4:-4]) < 0.65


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
    moments = [(blocks**power).sum(axis=(1, 2)) / 64 for power in (1, 2)]
    assert np.reshape(block_moments(plane), (2, len(places))) == pytest.approx(np.array(moments), abs=1e-3)
