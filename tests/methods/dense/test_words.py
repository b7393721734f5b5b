"""From samples to a short vector, against plain NumPy."""

import numpy as np
import pytest
from samples import scene

from lookalike.methods.dense import words
from lookalike.methods.dense.cells import measure
from lookalike.methods.dense.design import NEWEST
from lookalike.methods.dense.part import Part
from lookalike.methods.vocabulary import built_in_vocabulary


def rooted(values, evenness, squared_length):
    roots = np.sign(values) * np.sqrt(np.abs(values))
    roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-9) ** evenness
    return roots * np.sqrt(squared_length) / np.linalg.norm(roots)


def test_a_profile_holds_the_rooted_fisher_statistics():
    rng = np.random.default_rng(0)
    samples, weights = rng.integers(-900, 900, (200, 6), np.int16), rng.random(200, np.float32)
    centres, deviations = rng.uniform(100, 500, (2, 8, 6)).astype(np.float32)
    labels = rng.integers(1, 8, 200, np.uint8)  # The first word is not used.
    members, offsets = np.eye(8)[labels].T * weights, (samples - centres[labels]) / deviations[labels]
    lengths = words.SHARES, words.SHIFTS, words.SPREADS
    expected = [
        rooted(members.sum(axis=1, keepdims=True), 0, words.SHARES),
        rooted(members @ offsets, words.EVENNESS, words.SHIFTS),
        rooted(members @ (offsets**2 - 1), words.EVENNESS, words.SPREADS),
    ]
    np.testing.assert_allclose(
        words.profile(*words.tally(samples, weights, labels, centres), deviations, lengths, words.EVENNESS),
        np.hstack(expected),
        atol=1e-4,
    )


@pytest.mark.parametrize("design", NEWEST.designs, ids=lambda design: design.name)
def test_shortening_projects_the_centred_profile(design):
    part = Part.read(design, built_in_vocabulary("dense", NEWEST.version))
    wording = part.codebook.word(measure(np.asarray(scene(1)), NEWEST.area))
    expected = part.projection.astype(float) @ (wording.profile.ravel() - part.mean)
    np.testing.assert_allclose(part.shorten([wording.profile] * 5), [expected] * 5, atol=1e-3)
