import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from samples import save_scenes, scene

from lookalike import ArgumentError, Index, explain
from lookalike.drawing.panels import draw_panels, richest_area, richest_points
from lookalike.methods.registry import load_method

each_method = pytest.mark.parametrize("method", ["dense", "paper"])


def run(*arguments):
    command = [sys.executable, "-m", "lookalike", "explain", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@each_method
def test_the_score_is_the_weighted_sum_of_its_parts(method):
    found = explain(scene(1), np.asarray(scene(2)), method=method, weights=(1, 3))
    assert (found.method, found.weights) == (method, (0.25, 0.75))
    assert found.score == pytest.approx(0.25 * found.macro + 0.75 * found.micro, abs=1e-4)
    assert found.score < explain(scene(1), scene(1), method=method).score == pytest.approx(1, abs=1e-3)
    assert found._repr_png_().startswith(b"\x89PNG")


def test_the_scores_are_those_of_a_search_that_does_not_rerank(tmp_path):
    first, second = save_scenes(tmp_path, 2)
    found = explain(first, second, method="paper")
    with Index(method="paper", keypoints=False) as index:
        index.add(second)
        scores = [index.search(first, weights=weights)[0].score for weights in (None, (1, 0), (0, 1))]
    assert scores == [found.score, found.macro, found.micro]


@each_method
@pytest.mark.parametrize("size", [(1, 1), (900, 3), (3, 900), (64, 64)])
def test_plain_tiny_and_thin_pictures_are_explained(method, size):
    plain = Image.new("RGB", size, "teal")
    found = explain(plain, plain, method=method)
    assert 0 <= found.score <= 1
    assert found.image.height > 400


@each_method
def test_the_split_paints_smooth_areas_white_and_the_words_redraw_them(method):
    pixels = np.full((256, 384, 3), 40, np.uint8)
    pixels[64:192, 192:320] = np.random.default_rng(0).integers(0, 200, (32, 32, 3)).repeat(4, 0).repeat(4, 1)
    pixels = np.roll(pixels + np.linspace(0, 30, 256, dtype=np.uint8)[:, None, None], (2, 2), (0, 1))
    panels = draw_panels(pixels, load_method(method).explain(pixels, pixels)[0])
    smooth, busy = np.s_[150:220, 60:200], np.s_[120:250, 310:440]
    split, redrawn = np.asarray(panels.split), np.asarray(panels.redrawn)
    assert (split[smooth] == 255).all()
    assert (split[busy] < 255).mean() > 0.8
    assert redrawn[smooth].max() < 100
    assert (redrawn[busy] == 255).mean() > 0.8


def test_the_lit_area_is_the_richest_half():
    shares = np.zeros((20, 40), np.float32)
    shares[:, :10], shares[:, 10:] = 4, 1
    area = richest_area(shares, (400, 200))
    assert area[:, :70].all()
    assert not area[:, 105:].any()
    assert not richest_area(0 * shares, (400, 200)).any()


def test_points_gather_the_shares_around_them():
    shares = np.zeros((50, 50), np.float32)
    shares[10, 20], shares[10, 21], shares[40, 5] = 3, 1, 2
    assert list(richest_points(shares, (500, 500))) == [(205, 105, 4), (55, 405, 2)]


def test_a_method_without_words_is_refused():
    with pytest.raises(ArgumentError, match="dense and paper can"):
        explain(scene(1), scene(2), method="lba")


def test_the_command_draws_and_prints_with_the_method_of_an_index(tmp_path):
    first, second = save_scenes(tmp_path, 2)
    Index(tmp_path / "index", method="paper").close()
    done = run(first, second, "--out", tmp_path / "why.png", "--json", "--index", tmp_path / "index")
    found = explain(first, second, method="paper")
    scores = {"score": found.score, "macro": found.macro, "micro": found.micro}
    assert json.loads(done.stdout) == {"method": "paper", "weights": [0.7, 0.3], **scores}
    assert np.array_equal(Image.open(tmp_path / "why.png"), found.image)


def test_the_command_never_replaces_a_picture(tmp_path):
    first, second = save_scenes(tmp_path, 2)
    before = second.read_bytes()
    done = run(first, second, "--out", second)
    assert (done.returncode, len(done.stderr.splitlines()), second.read_bytes()) == (1, 1, before)
