"""Both towers against Transformers."""

import shutil
from functools import reduce

import numpy as np
import pytest
from PIL import Image
from samples import scene

from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.neural.hadamard import rotated
from lookalike.methods.neural.siglip.architecture import Siglip
from lookalike.methods.neural.text import TextModel, build_graph
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import unit

PICTURES = [np.asarray(scene(seed, size)) for seed, size in enumerate([(192, 128), (90, 400), (300, 300)])]


def in_floats(model):
    return Embedder(model, Siglip, build_graph, exact=True).embed(PICTURES)


def test_the_picture_tower_is_the_reference_one(tmp_path, save_tiny_siglip):
    import torch

    reference = save_tiny_siglip(tmp_path)
    squares = np.stack([Image.fromarray(each).resize((36, 36), Image.Resampling.BICUBIC) for each in PICTURES])
    expected = reference.vision_model(torch.tensor(squares).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output.detach()
    np.testing.assert_allclose(in_floats(Model(str(tmp_path))), expected, atol=1e-4)


def test_the_text_tower_is_the_reference_one(tmp_path, save_tiny_siglip):
    import torch

    reference = save_tiny_siglip(tmp_path)
    tower = TextModel(Model(str(tmp_path)))._tower()
    expected = reference.text_model(torch.tensor([tower.tokens("a dog")])).pooler_output.detach()
    np.testing.assert_allclose(tower.embed("a dog"), expected[0], atol=1e-4)


def test_a_pruned_vocabulary_splits_a_text_as_the_whole_one_does(tiny_siglip, tmp_path):
    from tokenizers import Tokenizer, models, normalizers, processors, trainers

    whole = Tokenizer(models.BPE(byte_fallback=True))
    whole.normalizer = normalizers.Replace(" ", "▁")
    whole.post_processor = processors.TemplateProcessing(single="$A <eos>", special_tokens=[("<eos>", 1)])
    first = ["<pad>", "<eos>", *(f"<0x{byte:02X}>" for byte in range(256))]
    whole.train_from_iterator(
        ["a dog, a doge and a bad dodo", "ab abab bad"], trainers.BpeTrainer(special_tokens=first)
    )
    folder = shutil.copytree(tiny_siglip, tmp_path / "gemma")
    whole.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text('{"pad_token": "<pad>", "tokenizer_class": "GemmaTokenizer"}')
    tokens = TextModel(Model(str(folder)))._tower().tokens
    for text in ("a dog, a dodo", "babab and 犬", "dog"):
        assert tokens(text.upper()) == (whole.encode(text).ids + [0] * 24)[:24]
    assert tokens("<eos>") == tokens("eos")


@pytest.mark.slow
def test_the_real_model_gets_its_text_as_in_training(siglip):
    tokens = siglip._tower().tokens
    assert tokens(" A  Dog, </on> the\nbeach! ") == tokens("a dog on the beach")
    assert tokens("A dog.") == [262, 266, 1571] + [1] * 61
    assert len({tuple(tokens(text)) for text in ("犬", "собака", "🐕", "كلب")}) == 4


@pytest.mark.slow
def test_the_products_that_this_machine_takes_keep_the_real_models_vectors(siglip):
    exact = unit(rotated(in_floats(siglip.model)))
    assert (exact * siglip.as_floats(siglip.describe(PICTURES))).sum(axis=1).min() > 0.995


@pytest.mark.parametrize("blocks", [1, 3, 48])
def test_rows_are_rotated_by_a_hadamard_matrix(blocks):
    vectors = np.random.default_rng(0).normal(size=(3, 16 * blocks)).astype(np.float32)
    hadamard = reduce(np.kron, [[[1, 1], [1, -1]]] * 4) / 4
    np.testing.assert_allclose(rotated(vectors), vectors @ np.kron(hadamard, np.eye(blocks)), atol=1e-5)
