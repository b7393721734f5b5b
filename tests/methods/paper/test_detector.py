import cv2
import numpy as np
import pytest
from samples import picture_set, scene

from lookalike.media.decode import decode
from lookalike.methods.paper.detector import detect
from lookalike.methods.paper.scale_space import octaves


def plain_octaves(grey, least_side):
    sigmas = 1.6 * 2 ** (np.arange(6) / 3)
    base = cv2.GaussianBlur(cv2.resize(grey.astype(np.float32), None, fx=2, fy=2), (0, 0), np.sqrt(1.6**2 - 1))
    while min(base.shape) >= least_side:
        blurs = [base]
        for step in np.sqrt(np.diff(sigmas**2)):
            blurs.append(cv2.GaussianBlur(blurs[-1], (0, 0), step))
        yield np.diff(blurs, axis=0)
        base = blurs[3][:-1:2, :-1:2]


def share_in_common(greys):
    """With OpenCV's SIFT, comparing positions to the nearest pixel."""
    ours, theirs = set(), set()
    for number, grey in enumerate(greys):
        ours |= {(number, *place) for place in np.rint(detect(grey))}
        theirs |= {(number, *np.rint(point.pt)) for point in cv2.SIFT.create().detect(grey)}
    assert len(theirs) > 200
    return len(ours & theirs) / len(ours | theirs)


@pytest.mark.parametrize("shape", [(6, 6), (7, 50), (45, 91)])
def test_the_scale_space_is_the_plain_one(shape):
    grey = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    for fast, plain in zip(octaves(grey, 11), plain_octaves(grey, 11), strict=True):
        np.testing.assert_allclose(fast, plain, atol=1e-3)


def test_the_points_are_opencvs_on_drawn_pictures():
    sizes = [(192, 128), (131, 257), (384, 40), (300, 300)]
    assert share_in_common(np.asarray(scene(seed, size).convert("L")) for seed, size in enumerate(sizes)) > 0.99


def test_the_points_are_opencvs_on_photos():
    photos = sorted(picture_set("corel1k").glob("*/*.jpg"))[::100]
    assert share_in_common(cv2.cvtColor(decode(path).pixels, cv2.COLOR_RGB2GRAY) for path in photos) > 0.995


@pytest.mark.parametrize("sign", [1, -1])
def test_a_blob_is_found_at_its_centre(sign):
    y, x = np.mgrid[:64, :80]
    grey = (128 + sign * 100 * np.exp(-((x - 50) ** 2 + (y - 30) ** 2) / 32)).round().astype(np.uint8)
    np.testing.assert_allclose(detect(grey), [[50, 30]], atol=0.4)


@pytest.mark.parametrize("shape", [(1, 1), (4, 384), (384, 4), (64, 64)])
def test_blank_pictures_and_straight_edges_have_no_points(shape):
    grey = np.zeros(shape, np.uint8)
    assert detect(grey).shape == (0, 2)
    grey[:, shape[1] // 2 :] = 255
    assert detect(grey).shape == (0, 2)
