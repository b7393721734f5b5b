import numpy as np
import pytest

from lookalike.datasets.classification import model
from lookalike.datasets.classification.doubts import doubtful_labels, outliers
from lookalike.datasets.classification.model import Classifier, Neighbourhood
from lookalike.ranking.compact import unit


def clusters(noise, count=1200, classes=8):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    return unit((rng.normal(size=(classes, 48))[labels] + rng.normal(0, noise, (count, 48))).astype("f")), labels


def test_held_out_outputs_are_those_of_a_fit_without_the_example():
    vectors, labels = clusters(2, 30, 3)
    labels[:4] = 0
    sizes, design = np.bincount(labels), np.c_[vectors, np.ones(30)]
    weights, targets = sizes.mean() / sizes[labels], np.eye(3)[labels] - 1 / 3
    for place in (0, 17):
        weighted = design.T * (weights * (np.arange(30) != place))
        fit = np.linalg.solve(weighted @ design + model._RIDGE * np.eye(49), weighted @ targets)
        np.testing.assert_allclose(Classifier(vectors, labels)._held_out[place], design[place] @ fit, atol=1e-3)


def test_the_mean_over_links_is_that_of_the_formula():
    around = Neighbourhood(clusters(2, 80)[0])
    cosines, chosen = around.centred @ around.centred.T - 9 * np.eye(80), np.zeros((80, 80))
    np.put_along_axis(chosen, np.argsort(-cosines)[:, :10], np.arange(1, 11)[None] ** -0.5, axis=1)
    links = np.sqrt(chosen * chosen.T) + model._ONE_WAY * (chosen + chosen.T) / 2
    found = around.mean_of(np.eye(80, dtype=np.float32))
    # Two cosines that tie in 14 bits may swap places.
    assert np.mean(np.abs(found - links / links.sum(axis=1, keepdims=True)) > 1e-5) < 0.02


def test_unlabelled_pictures_help_and_confidence_is_calibrated():
    vectors, labels = clusters(2.6)
    around = Neighbourhood(vectors)
    alone, helped = (
        Classifier(each[:40], labels[:40]).probabilities(each[40:]) for each in (around.centred, around.smoothed)
    )
    is_right = helped.argmax(axis=1) == labels[40:]
    assert 0.99 > is_right.mean() > np.mean(alone.argmax(axis=1) == labels[40:]) + 0.05
    assert helped.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.1)
    assert is_right[helped.max(axis=1) >= 0.9].mean() >= 0.9


def test_one_example_of_each_class_never_makes_it_sure():
    vectors, labels = clusters(0.1, 100, 2)
    shares = Classifier(vectors[:2], labels[:2]).probabilities(vectors)
    assert (shares.argmax(axis=1) == labels).all()
    assert shares.max() < 0.9


def test_swapped_labels_and_strangers_come_first():
    vectors, labels = clusters(1)
    given = np.where(np.arange(len(labels)) < 20, (labels + 1) % 8, labels)
    doubts = doubtful_labels(Neighbourhood(vectors), np.arange(len(labels)), given)
    assert sorted((each.picture, each.suggested) for each in doubts[:20]) == list(enumerate(labels[:20]))
    assert [each.score for each in doubts] == sorted((each.score for each in doubts), reverse=True)
    vectors[7] = unit(np.linalg.svd(vectors)[2][-1])
    assert outliers(vectors)[0] == 7
    assert len(outliers(np.ones((30, 4), np.float32))) == 0
