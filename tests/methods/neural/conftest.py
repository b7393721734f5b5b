import os
from importlib.util import find_spec

import pytest

from lookalike.errors import UnavailableError
from lookalike.methods.registry import load_method


def missing(reason):
    (pytest.fail if os.environ.get("LOOKALIKE_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def transformers():
    """The reference implementation."""
    if not (find_spec("torch") and find_spec("transformers")):
        missing("needs PyTorch and Transformers: pip install 'lookalike[neural]' transformers")
    import transformers

    return transformers


@pytest.fixture(scope="session")
def dino():
    """With the real model, which is downloaded the first time."""
    try:
        return load_method("dino")
    except UnavailableError as error:
        reason = str(error)
    return missing(reason)


@pytest.fixture(scope="session")
def hybrid(dino):
    return load_method("hybrid")


@pytest.fixture(scope="session", params=["dino", "hybrid"])
def method(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def save_tiny_model(transformers):
    """Saves a seeded, untrained model of the family in a folder, and returns the reference implementation of it."""
    import torch

    def save(folder, seed=0, kind="Dinov2Model", **settings):
        cls = getattr(transformers, kind)
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 98}
        torch.manual_seed(seed)
        model = cls(cls.config_class(**sizes, patch_size=14, **settings)).eval()
        with torch.no_grad():
            # Biases and scales start as 0 and 1, which would hide a mistake in their use.
            for parameter in model.parameters():
                parameter += 0.1 * torch.randn_like(parameter)
        model.save_pretrained(folder)
        return model.base_model

    return save


@pytest.fixture
def tiny_model(tmp_path, save_tiny_model):
    save_tiny_model(tmp_path / "model")
    return tmp_path / "model"
