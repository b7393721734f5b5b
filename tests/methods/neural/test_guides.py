import guides

from lookalike.methods.neural.hybrid import Hybrid
from lookalike.methods.neural.text import TextModel


def test_every_command_that_needs_a_model_runs(tmp_path, monkeypatch, tiny_siglip, tiny_model):
    monkeypatch.setattr(TextModel, "default_model", str(tiny_siglip))
    monkeypatch.setattr(Hybrid, "default_model", str(tiny_model))
    guides.furnish(tmp_path, monkeypatch)
    assert sum(guides.follow(page, monkeypatch, with_models=True) for page in guides.PAGES) >= 4
