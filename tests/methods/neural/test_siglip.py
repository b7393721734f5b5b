"""Both towers against Transformers, and the 8-bit kernels against their formulas."""

from functools import partial, reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import scene

from lookalike.methods.neural.quantising import MIXED, ZERO, quantised, restore, turned
from lookalike.methods.neural.siglip.architecture import Siglip
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import unit

PICTURES = [np.asarray(scene(seed, size)) for seed, size in enumerate([(192, 128), (90, 400), (300, 300)])]


def checkpoint_of(model):
    from lookalike.methods.neural.checkpoint import open_checkpoint

    return open_checkpoint(model, Siglip)


def embed(model, linear):
    import torch

    from lookalike.methods.neural.siglip.picture_tower import PictureTower

    return PictureTower(checkpoint_of(model), torch.device("cpu"), linear).embed(PICTURES)


@pytest.fixture
def in_32_bits(transformers, monkeypatch):
    import torch

    from lookalike.methods.neural.linear import FloatLinear
    from lookalike.methods.neural.siglip import picture_tower

    monkeypatch.setattr(picture_tower, "choose_precision", lambda device: torch.float32)
    return partial(FloatLinear, torch.float32)


@pytest.mark.parametrize("group", [1, 8])
def test_the_picture_tower_is_the_reference_one(tmp_path, save_tiny_siglip, in_32_bits, group, monkeypatch):
    import torch

    monkeypatch.setattr("lookalike.methods.neural.siglip.picture_tower.group_size", lambda device: group)
    reference = save_tiny_siglip(tmp_path)
    squares = np.stack([Image.fromarray(each).resize((36, 36), Image.Resampling.BICUBIC) for each in PICTURES])
    expected = reference.vision_model(torch.tensor(squares).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output.detach()
    np.testing.assert_allclose(embed(Model(str(tmp_path)), in_32_bits), expected, atol=1e-4)


def test_the_text_tower_is_the_reference_one(tmp_path, save_tiny_siglip):
    import torch

    from lookalike.methods.neural.siglip.text_tower import TextTower

    reference = save_tiny_siglip(tmp_path)
    tower = TextTower(checkpoint_of(Model(str(tmp_path))))
    expected = reference.text_model(torch.tensor([tower.tokens("a dog")])).pooler_output.detach()
    np.testing.assert_allclose(tower.embed("a dog"), expected, atol=1e-4)


def test_the_real_model_gets_its_text_as_in_training(siglip):
    tokens = siglip._tower().tokens
    assert tokens(" A  Dog, </on> the\nbeach! ") == tokens("a dog on the beach")
    assert tokens("A dog.") == [262, 266, 1571] + [1] * 61
    assert len({tuple(tokens(text)) for text in ("犬", "собака", "🐕", "كلب")}) == 4


def test_the_products_that_this_machine_takes_keep_the_real_models_vectors(siglip, in_32_bits):
    exact = unit(turned(embed(siglip.model, in_32_bits)))
    assert (exact * siglip.as_floats(siglip.describe(PICTURES))).sum(axis=1).min() > 0.99


@given(st.integers(0, 2**32 - 1), st.integers(1, 50))
def test_quantising_turns_and_rounds(seed, blocks):
    vectors = np.random.default_rng(seed).standard_t(2, (3, MIXED * blocks)).astype(np.float32)
    vectors[0] = 0
    hadamard = reduce(np.kron, [[[1, 1], [1, -1]]] * 4) / 4
    expected = vectors @ np.kron(hadamard, np.eye(blocks))
    np.testing.assert_allclose(turned(vectors), expected, atol=1e-5 * np.abs(vectors).max())
    codes, steps = quantised(vectors)
    np.testing.assert_allclose(steps, np.abs(expected).max(axis=1) / 127, rtol=1e-4, atol=1e-12)
    assert np.abs(codes.astype(int) - ZERO - expected / steps[:, None]).max() < 0.501


@pytest.mark.parametrize("with_gelu", [False, True])
def test_restoring_scales_adds_and_activates(with_gelu):
    sums = np.linspace(-100, 100, 3000, dtype=np.float32).reshape(3, -1, order="F").copy()
    steps, bias = np.array([0.01, 0.1, 3], np.float32), np.sin(np.arange(1000, dtype=np.float32))
    x = sums * steps[:, None].astype(float) + bias
    expected = 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) if with_gelu else x
    restore(sums, steps, bias, with_gelu)
    np.testing.assert_allclose(sums, expected, atol=5e-4, rtol=1e-5)
