"""Each compiled loop against a plain version of its formula, or against a case whose answer is known."""

import math

import cv2
import numpy as np
import pytest
from edits import EDITS, photo, screenshot
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from lookalike.matching import (
    descriptor,
    detector,
    extent,
    hamming_embedding,
    keypoints,
    overlap,
    ransac,
    thumbnail,
    tones,
    wide_baseline,
)
from lookalike.matching.pyramid import FIRST_SIGMA, empty_pyramid, fill_pyramid
from lookalike.media.decode import decode

GREY = np.asarray(photo(1).convert("L"))


def features(image):
    return keypoints.unpack(keypoints.extract(decode(image)))


def pyramid_of(grey):
    pyramid = empty_pyramid(*grey.shape)
    fill_pyramid(np.array(grey), *pyramid)
    return pyramid


def blobs_of(grey, count):
    pyramid = pyramid_of(grey)
    return detector.detect(*pyramid, np.empty_like(pyramid.values), count)


def responses_of(pyramid):
    responses = pyramid._replace(values=np.zeros_like(pyramid.values))
    detector._respond(*pyramid, responses.values)
    return responses


@pytest.mark.parametrize("shape", [(10, 10), (37, 131), (64, 48), (101, 17)])
def test_each_level_is_the_one_before_it_blurred(shape):
    pyramid, level = pyramid_of(GREY[: shape[0], : shape[1]]), np.float32(GREY[: shape[0], : shape[1]])
    for number in range(len(pyramid.levels)):
        before = FIRST_SIGMA * 2 ** ((number - 1) % 3 / 3)
        sigma = math.sqrt(before**2 * (2 ** (2 / 3) - 1) if number else FIRST_SIGMA**2 - 0.25)
        level = cv2.GaussianBlur(level, (2 * round(2.6 * sigma) + 1,) * 2, sigma)
        level = level[::2, ::2] if number and not number % 3 else level
        np.testing.assert_allclose(pyramid.level(number), level, atol=1e-3)


def test_the_response_is_the_determinant_of_the_hessian():
    level = (pyramid := pyramid_of(GREY)).level(0).astype(np.float64)
    xx, yy = np.diff(level, 2, axis=1)[1:-1], np.diff(level, 2, axis=0)[:, 1:-1]
    xy = np.gradient(np.gradient(level, axis=0), axis=1)[1:-1, 1:-1]
    expected = (xx * yy - xy**2) * (FIRST_SIGMA**2 + 0.125) ** 2
    assert np.allclose(responses_of(pyramid).level(0), np.pad(expected, 1), atol=0.02)


@pytest.mark.parametrize("sigma", [2, 3.5, 6, 11])
def test_a_blob_is_found_at_its_place_and_size(sigma):
    y, x = np.mgrid[:160, :200]
    grey = np.uint8(40 + 180 * np.exp(-((x - 90.3) ** 2 + (y - 70.6) ** 2) / (2 * sigma**2)))
    assert blobs_of(grey, 10)[0] == pytest.approx((90.3, 70.6, sigma), abs=0.12 * sigma)


def test_points_spread_into_the_faint_half_of_a_picture():
    grey = GREY.copy()
    grey[:, 220:] = grey[:, 220:] // 3 + 80
    assert (blobs_of(grey, 300)[:, 0] > 220).mean() > 0.35


@given(st.lists(st.integers(0, 2**32 - 1) | st.integers(0, 3), max_size=40))
def test_the_radix_sort_is_stable(keys):
    assert detector._falling_order(np.array(keys, np.uint32)).tolist() == sorted(
        range(len(keys)), key=lambda n: -keys[n]
    )


def test_patches_are_bilinear_samples():
    pyramid = pyramid_of(GREY)
    patch = descriptor._sample(*pyramid, np.float32([[100.4, 80.7, 1.5, 0.6]]), 9, 1.1)[0, ..., 0]
    offsets = (np.add.outer(1j * np.arange(-4, 5), np.arange(-4, 5))) * 1.5 * 1.1 * np.exp(0.6j) + 100.4 + 80.7j
    assert np.allclose(
        patch, cv2.remap(pyramid.level(0), np.float32(offsets.real), np.float32(offsets.imag), 1), atol=0.3
    )


@given(st.floats(0, math.tau))
def test_a_ramp_gives_its_direction(angle):
    y, x = np.mgrid[-20:20, -20:20]
    pyramid = pyramid_of(np.uint8(128.5 + 4 * (x * math.cos(angle) + y * math.sin(angle))))
    (point,) = descriptor.orient(*pyramid, np.float32([[20, 20, 2]]), True)
    assert math.cos(point[3] - angle) > math.cos(0.03)


def test_a_ridge_has_a_rival_direction():
    pyramid = pyramid_of(np.tile(np.uint8(200 - 8 * np.abs(np.arange(-20, 21))), (41, 1)))
    points = descriptor.orient(*pyramid, np.float32([[20, 20, 2]]), True)
    assert sorted(np.cos(points[:, 3])) == pytest.approx([-1, 1], abs=1e-3)


def test_gradients_are_pooled_by_cell_and_direction():
    patches = np.random.default_rng(0).normal(size=(1, 14, 14, 16)).astype(np.float32)
    dy, dx = (2 * part[1:-1, 1:-1] for part in np.gradient(patches[0], axis=(0, 1)))
    away = np.abs(np.angle((dx + 1j * dy)[..., None] * np.exp(-1j * np.arange(8) * math.pi / 4)))
    parts = np.hypot(dx, dy)[..., None] * np.sin(np.maximum(0, math.pi / 4 - away)) * math.sqrt(2)
    cells = np.einsum("ry,cx,yxpd->prcd", *[descriptor._POOLING] * 2, parts).reshape(16, -1)
    assert np.allclose(descriptor._pool_gradients(patches), np.sqrt(cells / cells.sum(axis=1)[:, None]), atol=1e-4)


@pytest.mark.parametrize("count", [0, 1, 7])
def test_codes_are_the_signs_of_a_projection(count):
    vectors, projection = np.random.default_rng(0).random((count, 128), np.float32), hamming_embedding.projection()
    values = hamming_embedding.projected(vectors, projection)
    np.testing.assert_allclose(values, vectors @ projection[:-1] + projection[-1], atol=1e-2)
    assert hamming_embedding.to_codes(values).tobytes() == np.packbits(values > 0, bitorder="little").tobytes()


def test_mirroring_a_picture_flips_the_odd_bits():
    described = descriptor.describe(*pyramid_of(GREY), np.float32([[100, 80, 1.5, 0.6], [50, 200, 2, 4]]))
    plain, flipped = (
        hamming_embedding.to_codes(hamming_embedding.projected(each.copy(), hamming_embedding.projection()))
        for each in (described, described[:, descriptor.MIRRORED])
    )
    assert np.array_equal(flipped, plain ^ hamming_embedding.MIRROR)


def test_flatness_is_the_share_of_equal_neighbours():
    assert thumbnail.flatness(GREY // 8) == pytest.approx(np.mean(GREY[:-2:4, :-2] // 8 == GREY[2::4, 2:] // 8))


def test_roughness_is_the_mean_second_difference():
    grey = GREY.astype(int)
    for number, found in enumerate(thumbnail.roughness(GREY)):
        lag = 2**number
        twice = 2 * grey[lag:-lag, lag:-lag]
        across = grey[lag:-lag, : -2 * lag] + grey[lag:-lag, 2 * lag :] - twice
        down = grey[: -2 * lag, lag:-lag] + grey[2 * lag :, lag:-lag] - twice
        assert found == pytest.approx((abs(across) + abs(down))[::3].mean())


@given(*[st.lists(st.integers(0, 2**64 - 1), max_size=20)] * 2)
def test_nearest_pairs_are_each_codes_nearest(first, second):
    table = [((a ^ b).bit_count(), j, i) for i, a in enumerate(first) for j, b in enumerate(second)]
    table = [row for row in table if row[0] <= ransac.FARTHEST]
    nearest = {min(other for other in table if other[side] == row[side]) for row in table for side in (1, 2)}
    found = ransac.nearest_pairs(np.array(first, np.uint64), np.array(second, np.uint64))
    assert [tuple(row[::-1]) for row in found.tolist()] == sorted(nearest)


def test_the_consensus_recovers_a_map_among_many_false_matches():
    rng = np.random.default_rng(0)
    first, second = (np.float32(rng.uniform((0, 0, 2, 0), (500, 400, 6, 6), (200, 4))) for _ in range(2))
    affine = np.vstack([cv2.getRotationMatrix2D((100, 50), -30, 0.7), [0, 0, 1]])
    second[::5, :2] = first[::5, :2] @ affine[:2, :2].T + affine[:2, 2]
    second[::5, 2:] = first[::5, 2:] * (0.7, 1) + (0, math.radians(30))
    found, agreeing, _ = ransac._ransac(first, second, np.arange(200)[:, None] * [1, 1, 0], 3.0)
    assert np.allclose(found, affine, atol=0.01)
    assert agreeing[:, 0].tolist() == list(range(0, 200, 5))
    assert np.allclose(ransac.inverse(affine), np.linalg.inv(affine))


@pytest.mark.parametrize("curve", [lambda v: v * 0.6, lambda v: np.minimum(v * 1.5, 255), lambda v: 16 * v**0.5])
def test_matching_tones_undoes_a_rising_curve(curve):
    lumas = np.stack([GREY, np.uint8(curve(np.float64(GREY)))])
    toned = tones.match_tones(lumas, np.ones_like(GREY))
    assert np.abs(toned[0] - toned[1]).mean() < 1


def test_cell_statistics_are_variances_and_means():
    toned = np.random.default_rng(0).uniform(0, 255, (2, 12, 18)).astype(np.float32)
    inside = np.ones((12, 18), np.uint8)
    inside[:6, :5] = 0
    variances, shades = overlap.cell_statistics(toned, inside)
    cells = np.stack([*toned, toned[0] - toned[1]]).reshape(3, 2, 6, 3, 6).copy()
    cells[:, 0, :, 0] = np.nan
    assert np.allclose(variances, cells.var(axis=(2, 4)), rtol=1e-3, equal_nan=True)
    assert np.allclose(shades, cells[2].mean(axis=(1, 3)), atol=1e-3, equal_nan=True)


@pytest.mark.parametrize(
    ("larger", "smaller", "expected"),
    [
        (photo(1), EDITS["cropped"](photo(1)), (0.71, 0.29, 0, 0)),
        (ImageOps.expand(photo(1), 40, "white"), photo(1), (0.68, 0, 0.32, 0)),
    ],
)
def test_extent_tells_more_picture_from_a_border(larger, smaller, expected):
    first, second = features(larger), features(smaller)
    affine = ransac.alignments(first, second)[0].affine
    shared = extent.shared_areas(first, second, affine)
    assert shared[1] == pytest.approx(1, abs=0.01)
    assert extent.extent(first, second, affine, shared[0]) == pytest.approx(expected, abs=0.02)


@given(st.integers(1, 900), st.integers(1, 900))
def test_noise_of_any_shape_fits_in_a_record(width, height):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    record = keypoints.extract(decode(pixels))
    stored = keypoints.unpack(record)
    assert len(record) <= 12_200
    assert (stored.width, stored.height, stored.thumbnail.shape[2]) == (width, height, 3)
    assert (stored.points[:, :2] <= stored.frame).all()


def test_screenshots_are_graphics_and_photos_are_not():
    pictures = screenshot(1), Image.new("RGB", (50, 50)), photo(1)
    assert [features(picture).graphic for picture in pictures] == [True, True, False]


@given(st.integers(0, 99), st.integers(1, 4))
def test_the_best_partners_are_the_highest_scores_above_the_floor(seed, most):
    scores = np.random.default_rng(seed).permutation(7 * 30).reshape(7, 30).astype(np.int16)
    pairs, by_column, by_row = wide_baseline.best_partners(scores, most, 180)
    best = [(x, y, line[x]) for y, line in enumerate(scores) for x in np.argsort(-line)[:most] if line[x] > 180]
    assert sorted(map(tuple, pairs)) == sorted(best)
    assert [by_column.tolist(), by_row.tolist()] == [(scores > 180).sum(axis=axis).tolist() for axis in (0, 1)]
