import cv2
import numpy as np
from PIL import Image
from samples import save_scenes, scene

from lookalike.datasets.training import train
from lookalike.methods.registry import load_method


def test_sift_counts_the_nearest_words_of_opencvs_descriptors():
    method, pixels = load_method("sift"), np.asarray(scene(1))
    descriptors = cv2.SIFT.create().detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None)[1]
    nearest = np.linalg.norm(descriptors[:, None] - method.vocabulary.arrays["words"], axis=2).argmin(axis=1)
    np.testing.assert_allclose(method.describe([pixels])[0], np.bincount(nearest, minlength=256) / len(nearest))


def test_sift_color_is_the_papers_micro_histogram():
    batch = [np.asarray(scene(seed)) for seed in range(3)]
    assert (load_method("sift-color").describe(batch) == load_method("paper").describe(batch)[:, 64:]).all()


def test_sift_training_repeats_for_a_seed_and_draws_its_words(tmp_path):
    save_scenes(tmp_path / "photos", 8)
    first = train(tmp_path / "photos", tmp_path / "a.npz", method="sift", sheet=tmp_path / "words.png")
    assert train(tmp_path / "photos", tmp_path / "b.npz", method="sift", workers=1).digest == first.digest
    assert train(tmp_path / "photos", tmp_path / "c.npz", method="sift", seed=1).digest != first.digest
    with Image.open(tmp_path / "words.png") as sheet:
        assert sheet.height > sheet.width > 900
