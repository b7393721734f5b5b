from importlib.util import find_spec

import golden
import pytest
from samples import missing

from lookalike.errors import UnavailableError
from lookalike.methods.neural.text import TextModel
from lookalike.methods.protocol import Model
from lookalike.methods.registry import load_method


@pytest.fixture(scope="session")
def transformers():
    """The reference implementation."""
    if not (find_spec("torch") and find_spec("transformers")):
        missing("needs PyTorch and Transformers: pip install torch transformers")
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


@pytest.fixture(scope="session")
def save_tiny_siglip(transformers):
    """Like `save_tiny_model`, with a tokenizer of single bytes."""
    import tokenizers
    import torch

    def save(folder, seed=0):
        sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
        text = {**sizes, "vocab_size": 257, "max_position_embeddings": 24, "bos_token_id": 0, "eos_token_id": 0}
        vision = {**sizes, "image_size": 36, "patch_size": 8}
        torch.manual_seed(seed)
        model = transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=vision)).eval()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter += 0.1 * torch.randn_like(parameter)
            model.logit_scale.fill_(3)
        model.save_pretrained(folder)
        alphabet = ["</s>", *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())]
        tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE({each: at for at, each in enumerate(alphabet)}, []))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.save(str(folder / "tokenizer.json"))
        (folder / "tokenizer_config.json").write_text('{"pad_token": "</s>"}')
        return model

    return save


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory, save_tiny_siglip):
    """For tests that leave it as it is."""
    save_tiny_siglip(folder := tmp_path_factory.mktemp("siglip"))
    return folder


@pytest.fixture(scope="session")
def siglip():
    """With the real model, which is downloaded the first time."""
    try:
        return TextModel(Model(golden.TEXT_MODEL))
    except UnavailableError as error:
        reason = str(error)
    return missing(reason)
