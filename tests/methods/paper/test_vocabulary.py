import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import save_scenes

from lookalike.datasets.training import train
from lookalike.errors import VocabularyError
from lookalike.methods.paper.labels import histogram, label
from lookalike.methods.paper.vocabulary import merge_blocks, merge_points, most_used
from lookalike.methods.registry import load_method
from lookalike.methods.vocabulary import Vocabulary


def plain_merge(samples, distance):
    """`distance` is None for a dissimilar pair."""
    groups = []
    for sample in samples.astype(float):
        distances = [(distance(sample, np.mean(group, axis=0)), number) for number, group in enumerate(groups)]
        if similar := [pair for pair in distances if pair[0] is not None]:
            groups[min(similar)[1]].append(sample)
        else:
            groups.append([sample])
    return [np.mean(group, axis=0) for group in groups]


def block_distance(one, other):
    distance = np.linalg.norm((one - other).reshape(16, 3), axis=1).mean()
    return distance if distance < 15 else None


def point_distance(one, other):
    difference = np.abs(one - other)
    return np.linalg.norm(difference) if difference[0] <= 0.15 and difference[8:].sum() / 8 <= 0.15 else None


def flat_blocks(*colours):
    return np.tile(np.array(colours, np.float32), 16)


def point(height, red):
    descriptor = np.zeros((4, 8), np.float32)
    descriptor[0, :2], descriptor[1, :2], descriptor[2:, 0] = (height, 1 - height), (red, 1 - red), 1
    return descriptor.ravel()


def test_blocks_merge_strictly_under_the_threshold_into_their_running_mean():
    assert len(merge_blocks(flat_blocks((0, 0, 0), (9, 12, 0)))) == 2
    merged = merge_blocks(flat_blocks((0, 0, 0), (14, 0, 0), (19, 0, 0), (100, 0, 0)))
    np.testing.assert_allclose(merged, flat_blocks((11, 0, 0), (100, 0, 0)))


def test_a_block_joins_the_nearest_similar_word_not_the_first():
    merged = merge_blocks(flat_blocks((0, 0, 0), (20, 0, 0), (12, 0, 0)))
    np.testing.assert_allclose(merged, flat_blocks((0, 0, 0), (16, 0, 0)))


@pytest.mark.parametrize(
    ("other", "words"),
    [(point(0.64, 1), 1), (point(0.66, 1), 2), (point(0.5, 0.41), 1), (point(0.5, 0.39), 2), (point(0.64, 0.41), 1)],
)
def test_points_merge_only_when_direction_and_colour_both_agree(other, words):
    # Moving 0.6 of the red to another bin gives (0.6 + 0.6) / 8 = 0.15.
    assert len(merge_points(np.stack([point(0.5, 1), other]))) == words


@given(st.integers(0, 2**32))
def test_merging_is_the_plain_procedure(seed):
    rng = np.random.default_rng(seed)
    blocks = (flat_blocks(*rng.uniform(0, 35, (40, 3))) + rng.normal(0, 2, (40, 48))).astype(np.float32)
    points = np.hstack([rng.uniform(0.2, 0.7, (40, 8)), rng.uniform(0, 0.17, (40, 24))]).astype(np.float32)
    np.testing.assert_allclose(merge_blocks(blocks), plain_merge(blocks, block_distance), atol=1e-3)
    np.testing.assert_allclose(merge_points(points), plain_merge(points, point_distance), atol=1e-5)


@given(st.integers(0, 2**32), st.sampled_from([32, 48, 128]), st.integers(1, 70))
def test_a_label_is_the_nearest_word_and_the_first_of_equals(seed, width, size):
    rng = np.random.default_rng(seed)
    samples, words = (rng.integers(0, 3, (count, width)).astype(np.float32) for count in (30, size))
    assert label(samples, words).tolist() == ((samples[:, None] - words) ** 2).sum(axis=2).argmin(axis=1).tolist()


def test_histograms_sum_to_one_or_are_zero():
    assert histogram(np.array([2, 0, 2, 2]), 4).tolist() == [0.25, 0, 0.75, 0]
    assert histogram(np.array([], np.intp), 2).tolist() == [0, 0]


def test_the_words_that_label_most_samples_are_kept():
    words = flat_blocks((0, 0, 0), (100, 0, 0), (200, 0, 0))
    samples = flat_blocks(*[(red, 0, 0) for red in (1, 2, 90, 160, 210, 255)])
    assert most_used(words, samples, 2).tolist() == words[[2, 0]].tolist()


def test_training_repeats_for_a_seed_on_any_number_of_workers_and_draws_its_words(tmp_path):
    save_scenes(tmp_path / "photos", 24)
    first = train(tmp_path / "photos", tmp_path / "a.npz", method="paper", workers=1, sheet=tmp_path / "words.png")
    assert train(tmp_path / "photos", tmp_path / "b.npz", method="paper", workers=3).digest == first.digest
    assert train(tmp_path / "photos", tmp_path / "c.npz", method="paper", seed=1).digest != first.digest
    vocabulary = Vocabulary.read(first.path)
    assert {name: array.shape for name, array in vocabulary.arrays.items()} == {"macro": (64, 48), "micro": (256, 32)}
    with Image.open(tmp_path / "words.png") as sheet:
        colours = {colour for _, colour in sheet.getcolors(2**24)}
    assert {tuple(word[:3].round()) for word in vocabulary.arrays["macro"]} <= colours


@pytest.mark.parametrize("method", ["paper", "sift"])
def test_too_few_samples_and_no_readable_pictures_are_errors(tmp_path, method):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    with pytest.raises(VocabularyError, match="none of the pictures"):
        train(tmp_path, tmp_path / "out.npz", method=method)
    Image.new("RGB", (64, 64), "red").save(tmp_path / "blank.png")
    with pytest.raises(VocabularyError, match="too few training samples"):
        train(tmp_path, tmp_path / "out.npz", method=method)
    assert not (tmp_path / "out.npz").exists()


def test_a_vocabulary_of_the_wrong_shape_is_refused():
    with pytest.raises(VocabularyError, match="damaged"):
        load_method("paper", Vocabulary("paper", {"macro": np.zeros((64, 47)), "micro": np.zeros((256, 32))}, {}))
