import math

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import scene

from lookalike.methods.paper.blocks import split, working_pixels
from lookalike.methods.paper.detector import detect
from lookalike.methods.paper.points import describe_points, find_points, micro_samples


def plain_descriptor(pixels, grey, x, y):
    padded = np.pad(grey.astype(int), 1, mode="edge")
    voters = [[] for _ in range(8)]
    for row in range(y - 4, y + 4):
        for column in range(x - 4, x + 4):
            dx = padded[row + 1, column + 2] - padded[row + 1, column]
            dy = padded[row + 2, column + 1] - padded[row, column + 1]
            if dx or dy:
                angle = round(math.degrees(math.atan2(dy, dx)), 6) % 360 or 360
                voters[math.ceil(angle / 45) - 1].append(pixels[row, column])
    votes = np.array([len(each) for each in voters])
    main = np.array(voters[votes.argmax()])
    colours = [np.bincount(channel // 32, minlength=8) / len(main) for channel in main.T]
    return np.concatenate([np.roll(votes, -votes.argmax()) / votes.sum(), *colours])


@given(st.integers(0, 2**32), st.sampled_from([2, 3, 256]))
def test_the_descriptor_is_the_plain_formula(seed, levels):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 256, (12, 16, 3), np.uint8)
    grey = rng.integers(0, levels, (12, 16), np.uint8)  # Few levels put many angles on the bins' borders.
    points = np.array([[4, 4], [12, 8], [7, 5]], np.intp)
    expected = [plain_descriptor(pixels, grey, x, y) for x, y in points]
    np.testing.assert_allclose(describe_points(pixels, grey, points)[1], expected, atol=1e-6)


def test_a_stripe_worked_by_equations_3_to_10():
    # Columns 5 and 6 rise (360°, the eighth bin) and columns 8 and 9 fall (180°, the fourth), 16 votes each.
    # The fourth wins as the lower; half of its voters are orange and half are dark blue.
    pixels = np.full((16, 16, 3), (0, 0, 70), np.uint8)
    pixels[:, 6:9] = (255, 130, 0)
    _, (descriptor,) = describe_points(pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.array([[8, 8]], np.intp))
    assert descriptor.reshape(4, 8).tolist() == [
        [0.5, 0, 0, 0, 0.5, 0, 0, 0],
        [0.5, 0, 0, 0, 0, 0, 0, 0.5],
        [0.5, 0, 0, 0, 0.5, 0, 0, 0],
        [0.5, 0, 0.5, 0, 0, 0, 0, 0],
    ]


def test_a_point_with_no_gradient_is_dropped():
    flat = np.zeros((8, 8, 3), np.uint8)
    points, descriptors = describe_points(flat, flat[:, :, 0].copy(), np.array([[4, 4]], np.intp))
    assert (points.shape, descriptors.shape) == ((0, 2), (0, 32))


def test_points_are_distinct_in_micro_blocks_and_have_room_for_their_window():
    pixels = working_pixels(np.asarray(scene(3)))
    grey, is_macro = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), split(pixels)
    places = {(int(x), int(y)) for x, y in np.rint(detect(grey))}
    expected = {(x, y) for x, y in places if not is_macro[y // 4, x // 4] and 4 <= x <= 188 and 4 <= y <= 124}
    assert 20 < len(expected) < len(places)
    assert sorted(map(tuple, find_points(grey, is_macro).tolist())) == sorted(expected)


def test_each_of_a_descriptors_four_histograms_sums_to_one():
    pixels = working_pixels(np.asarray(scene(4)))
    descriptors = micro_samples(pixels, split(pixels))[1]
    np.testing.assert_allclose(descriptors.reshape(-1, 4, 8).sum(axis=2), 1, atol=1e-6)
    assert (descriptors[:, 0] == descriptors[:, :8].max(axis=1)).all()
