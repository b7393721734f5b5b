"""The forward pass, against Transformers."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import scene

from lookalike.errors import UnavailableError
from lookalike.methods.neural.dino import _load_network
from lookalike.methods.neural.dinov2.architecture import Dinov2
from lookalike.methods.neural.dinov2.patches import MOST_PATCHES, patch_grid
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import unit

PICTURES = [np.asarray(scene(seed, size)) for seed, size in enumerate([(192, 128), (90, 400), (300, 300)])]


def reference_vector(model, pixels):
    import torch

    rows, columns = patch_grid(*pixels.shape[:2])
    resized = np.asarray(Image.fromarray(pixels).resize((columns * 14, rows * 14), Image.Resampling.BICUBIC))
    normalised = (resized / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        tokens = model(torch.tensor(normalised, dtype=torch.float32).permute(2, 0, 1)[None]).last_hidden_state[0]
    return tokens[0].numpy()


def embed(model, precision="float32", group=None):
    import torch

    from lookalike.methods.neural.checkpoint import open_checkpoint
    from lookalike.methods.neural.dinov2.network import Network

    return Network(open_checkpoint(model, Dinov2), torch.device("cpu"), getattr(torch, precision), group).embed(
        PICTURES
    )


def assert_agrees(model, reference):
    expected = [reference_vector(reference, pixels) for pixels in PICTURES]
    np.testing.assert_allclose(embed(model), expected, atol=2e-3)


def test_sixteen_bits_give_nearly_the_same_direction(dino):
    assert (unit(embed(dino.model)) * unit(embed(dino.model, "bfloat16"))).sum(axis=1).min() > 0.999


def test_the_real_model_agrees_with_transformers(dino, transformers):
    assert_agrees(dino.model, transformers.AutoModel.from_pretrained(dino.model.name))


@pytest.mark.parametrize(
    "settings",
    [
        {"use_swiglu_ffn": True},
        {"kind": "Dinov2WithRegistersModel", "num_register_tokens": 4},
        {"kind": "Dinov2ForImageClassification"},
    ],
    ids=["giant", "registers", "classifier"],
)
def test_the_rest_of_the_family_agrees_with_transformers(tmp_path, save_tiny_model, settings):
    reference = save_tiny_model(tmp_path, **settings)
    assert_agrees(Model(str(tmp_path)), reference)


def test_the_padded_groups_of_a_gpu_give_the_same_vectors(tiny_model):
    alone, grouped = (embed(Model(str(tiny_model)), group=group) for group in (1, 2))
    np.testing.assert_allclose(grouped, alone, atol=1e-4)


def test_threads_get_the_same_bits_and_leave_the_callers_thread_count(tiny_model):
    import torch

    embedder, before = Embedder(Model(str(tiny_model)), Dinov2, _load_network), torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(embedder.embed, [PICTURES] * 8))
        for result in results:
            np.testing.assert_array_equal(result, embedder.embed(PICTURES))
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize("device", ["abacus", "cuda:99", "meta"])
def test_a_device_that_cannot_be_used_is_named(tiny_model, monkeypatch, device):
    monkeypatch.setenv("LOOKALIKE_DEVICE", device)
    with pytest.raises(UnavailableError, match=f"{device}.*LOOKALIKE_DEVICE=cpu"):
        Embedder(Model(str(tiny_model)), Dinov2, _load_network).embed(PICTURES)


def test_a_full_device_gets_advice(transformers):
    import torch

    from lookalike.methods.neural.devices import using

    with pytest.raises(UnavailableError, match="cuda has too little memory"), using(torch.device("cuda")):
        raise torch.OutOfMemoryError


@given(st.integers(1, 5000), st.integers(1, 5000))
def test_every_shape_gets_nearly_all_the_patches(height, width):
    rows, columns = patch_grid(height, width)
    assert 0.9 * MOST_PATCHES < rows * columns <= MOST_PATCHES
    if max(height, width) < 8 * min(height, width):
        assert rows / columns == pytest.approx(height / width, rel=0.3)
