"""The real model, in an index."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageOps
from samples import save_scenes, scene

import lookalike
from lookalike import Index, StoreError
from lookalike.methods.registry import load_method


def test_every_kind_of_query_works(method, tmp_path):
    paths = save_scenes(tmp_path / "scenes", 6)
    with Index(tmp_path / "index", method=method.name) as index:
        assert index.add(tmp_path / "scenes").added == 6
        assert index.info().model_digest == method.model.digest
        assert index.search(ImageOps.crop(scene(2), 4))[0].path == paths[2]
        assert index.search(paths[2], region=(2, 2, 188, 124))[0].path == paths[2]
        assert {match.path for match in index.search(paths[:2], unlike=paths[3], top=2)} == set(paths[:2])
        assert index.locate(ImageOps.crop(scene(4), 10))[0].path == paths[4]
        np.testing.assert_array_equal(index.describe(paths[1]), index.descriptors()[1][1])


def test_hybrid_scores_the_model_and_the_words_together(dino, hybrid):
    pictures = [np.asarray(scene(seed)) for seed in range(3)]

    def scores(method, weights):
        rows = method.describe(pictures)
        return method.score(method.combine(rows[:1], weights), rows)

    expected = 0.55 * scores(dino, None) + 0.45 * scores(load_method("dense", hybrid.vocabulary), (0.2, 0.8))
    np.testing.assert_allclose(scores(hybrid, (0.2, 0.8)), expected, atol=1e-4)


def test_an_index_refuses_another_model(tiny_model, tmp_path, save_tiny_model):
    Index(tmp_path / "index", method="hybrid", model=tiny_model).close()
    save_tiny_model(tmp_path / "other", seed=1)
    with pytest.raises(StoreError, match="not those that the index was made with"):
        Index(tmp_path / "index", model=tmp_path / "other")


def test_evaluate_takes_a_model(tiny_model, tmp_path):
    for seed in range(3):
        (tmp_path / "classes" / str(seed)).mkdir(parents=True)
        for quality in (60, 95):
            scene(seed).save(tmp_path / "classes" / str(seed) / f"{quality}.jpg", quality=quality)
    result = lookalike.evaluate(tmp_path / "classes", methods=["dino", "hybrid"], model=tiny_model)
    assert [(scores.method, scores.arr) for scores in result.scores] == [("dino", 1), ("hybrid", 1)]


def test_without_the_extra_the_rest_works_and_hybrid_says_what_to_install(tmp_path):
    save_scenes(tmp_path / "scenes", 1)
    program = "import sys; sys.modules['onnxruntime'] = None; from lookalike.cli import main; main()"
    dense, hybrid = (
        subprocess.run(
            [sys.executable, "-c", program, "index", "scenes", "--index", name, "--method", name],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        for name in ("dense", "hybrid")
    )
    assert (dense.returncode, hybrid.returncode) == (0, 1)
    (line,) = hybrid.stderr.splitlines()
    assert "[neural]" in line
    assert not (tmp_path / "hybrid").exists()
