"""DINOv2's graph against Transformers, and how graphs are kept and run."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import scene

from lookalike.common.user_folders import data_folder
from lookalike.errors import UnavailableError
from lookalike.methods.neural import devices, network
from lookalike.methods.neural.devices import Device, choose_device
from lookalike.methods.neural.dino import build_graph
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


def embed(model, exact=True):
    return Embedder(model, Dinov2, build_graph, exact=exact).embed(PICTURES)


def assert_agrees(model, reference):
    expected = [reference_vector(reference, pixels) for pixels in PICTURES]
    np.testing.assert_allclose(embed(model), expected, atol=2e-3)
    assert (unit(embed(model, exact=False)) * unit(np.array(expected))).sum(axis=1).min() > 0.995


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


def test_weights_in_bfloat16_are_read(tmp_path, save_tiny_model):
    reference = save_tiny_model(tmp_path).bfloat16()
    reference.save_pretrained(tmp_path)
    assert_agrees(Model(str(tmp_path)), reference.float())


def test_the_bytes_for_a_processor_without_vnni_give_the_same_vectors(tiny_model, monkeypatch):
    monkeypatch.setattr(devices, "get_host_cpu_features", dict)
    in_bytes, in_floats = (unit(embed(Model(str(tiny_model)), exact)) for exact in (False, True))
    assert (in_bytes * in_floats).sum(axis=1).min() > 0.999


def test_threads_get_the_same_bits_whatever_the_batch(tiny_model):
    embedder = Embedder(Model(str(tiny_model)), Dinov2, build_graph)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(embedder.embed, [[each] for each in PICTURES] * 4))
    np.testing.assert_array_equal(np.vstack(results), np.tile(embedder.embed(PICTURES), (4, 1)))


@pytest.mark.parametrize("damage", ["weights.bin", "graph.onnx", "digests"])
def test_a_graph_that_is_damaged_or_half_built_is_built_again(tiny_model, damage):
    before = embed(Model(str(tiny_model)))
    (file,) = (data_folder() / "built models").glob(f"*/{damage}")
    file.write_bytes(bytes(file.stat().st_size) if damage != "digests" else b"")
    np.testing.assert_array_equal(embed(Model(str(tiny_model))), before)


def test_a_graph_is_built_once_and_needs_no_home(tiny_model, tmp_path, monkeypatch):
    before = embed(Model(str(tiny_model)))
    np.testing.assert_array_equal(Embedder(Model(str(tiny_model)), Dinov2, None, exact=True).embed(PICTURES), before)
    (tmp_path / "a file").touch()
    monkeypatch.setenv("LOOKALIKE_HOME", str(tmp_path / "a file"))
    np.testing.assert_array_equal(embed(Model(str(tiny_model))), before)


@pytest.mark.parametrize("device", ["abacus", "cuda:99", "cuda:x"])
def test_a_device_that_cannot_be_used_is_named(tiny_model, monkeypatch, device):
    monkeypatch.setenv("LOOKALIKE_DEVICE", device)
    with pytest.raises(UnavailableError, match=f"{device}.*LOOKALIKE_DEVICE=cpu"):
        embed(Model(str(tiny_model)))


@pytest.mark.parametrize(
    ("named", "installed", "chosen"),
    [
        ("", "CUDA", ("CUDA", {})),
        ("cuda:1", "CUDA", ("CUDA", {"device_id": "1"})),
        ("cpu", "CUDA", ("CPU", {})),
        ("", "CoreML", ("CPU", {})),
        ("mps", "CoreML", ("CoreML", {})),
        ("", "Dml", ("Dml", {})),
    ],
)
def test_a_gpu_is_chosen_where_its_provider_is_installed(monkeypatch, named, installed, chosen):
    monkeypatch.setenv("LOOKALIKE_DEVICE", named)
    device = choose_device([f"{installed}ExecutionProvider", "CPUExecutionProvider"])
    assert (device.provider.removesuffix("ExecutionProvider"), device.options) == chosen


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_load_gives_way_to_the_cpu(tiny_model, monkeypatch, caplog):
    before = embed(Model(str(tiny_model)), exact=False)
    monkeypatch.setattr(network, "choose_device", lambda _: Device("cuda", "CUDAExecutionProvider", {}))
    np.testing.assert_array_equal(embed(Model(str(tiny_model)), exact=False), before)
    assert "runs on the CPU" in caplog.text


@given(st.integers(1, 5000), st.integers(1, 5000))
def test_every_shape_gets_nearly_all_the_patches(height, width):
    rows, columns = patch_grid(height, width)
    assert 0.9 * MOST_PATCHES < rows * columns <= MOST_PATCHES
    if max(height, width) < 8 * min(height, width):
        assert rows / columns == pytest.approx(height / width, rel=0.3)
