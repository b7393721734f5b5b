import numpy as np
import pytest

from lookalike.methods.dense.method import Dense, FirstDense
from lookalike.ranking import diffusion
from lookalike.ranking.compact import unit


def plain_rescore(query, vectors, scores, settings):
    points = np.vstack([query, vectors])
    points = unit(points - points.mean(axis=0))
    cosines = points @ points.T - 9 * np.eye(len(points))
    ordered = -np.sort(-cosines)
    floors = ordered[:, min(settings.links, len(points) // 8) - 1, None]
    chosen = (cosines >= floors) * np.exp((cosines - ordered[:, :1]) / settings.reach)
    links = np.where(chosen * chosen.T > 0, np.sqrt(chosen * chosen.T), diffusion.ONE_WAY * (chosen + chosen.T))
    links = links * (links > diffusion.FAINTEST_LINK) + np.eye(len(points))
    spread = np.linalg.matrix_power(links / links.sum(axis=1, keepdims=True), settings.rounds)
    points = unit(spread @ points[:, :: diffusion.SMOOTHED_STEP])
    agreement = ((1 + points[1:] @ points[0]) / 2) ** 2
    return scores ** ((1 - settings.strength * agreement) / (1 - settings.strength))


def clusters(count, seed=0):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.normal(size=(4, 63))[np.arange(count + 1) % 4] + 1.5 * rng.normal(size=(count + 1, 63)))
    return vectors[0], vectors[1:], (1 + vectors[1:] @ vectors[0]) / 2


@pytest.mark.parametrize("count", [40, 131, 400])
@pytest.mark.parametrize("settings", [FirstDense.diffusion, Dense.diffusion])
def test_rescoring_follows_its_formula(count, settings):
    # Cosines are rounded to 14 bits, which can swap a last link.
    assert (
        np.abs(diffusion.rescore(*clusters(count), settings) - plain_rescore(*clusters(count), settings)).mean() < 1e-3
    )


def test_the_querys_cluster_rises():
    query, vectors, scores = clusters(200)
    before, after = (
        (np.argsort(-s)[:50] % 4 == 3).sum()
        for s in (scores, diffusion.rescore(query, vectors, scores, Dense.diffusion))
    )
    assert after > before


def test_a_short_list_and_the_querys_own_row_keep_their_scores():
    query, vectors, scores = clusters(20)
    np.testing.assert_array_equal(diffusion.rescore(query, vectors, scores, Dense.diffusion), scores)
    query, vectors, scores = clusters(100)
    vectors[0], scores[0] = query, 1
    renewed = diffusion.rescore(query, vectors, scores, Dense.diffusion)
    assert renewed[0] == 1
    np.testing.assert_array_equal(renewed[1:], diffusion.rescore(query, vectors[1:], scores[1:], Dense.diffusion))
