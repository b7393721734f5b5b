import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import scene

from lookalike.methods.paper.blocks import split, working_pixels
from lookalike.methods.registry import PAPER_COMPARISON, load_method

NOISE = np.random.default_rng(0).integers(0, 2, (64, 64, 3), np.uint8) * 255
ODD_PICTURES = {
    "blank": np.full((64, 64, 3), 200, np.uint8),
    "one pixel": np.zeros((1, 1, 3), np.uint8),
    "a line": np.zeros((1, 900, 3), np.uint8),
    "one busy block": NOISE[:4, :4].copy(),
    "noise": NOISE,
}


@pytest.fixture(scope="module")
def paper():
    return load_method("paper")


def scores(method, like, rows, weights=None):
    return method.score(method.combine(np.array(like), weights or method.default_weights), rows)


def row(macro, micro):
    return np.concatenate([np.pad(macro, (0, 64 - len(macro))), np.pad(micro, (0, 256 - len(micro)))], dtype=np.float32)


def pictures(*seeds):
    return [np.asarray(scene(seed)) for seed in seeds]


def test_the_similarity_worked_by_equations_22_and_23(paper):
    # Macro: (1 − 0.25) · 0.25 + (1 − 0.25) · 0.5 = 0.5625. Micro: (1 − 0.5) · 0.5 = 0.25.
    query, rows = row([0.5, 0.5], [1.0]), np.stack([row([0.25, 0.75], [0.5, 0.5]), row([0, 0, 1.0], [0, 1.0])])
    assert scores(paper, [query], rows) == pytest.approx([0.7 * 0.5625 + 0.3 * 0.25, 0])
    assert scores(paper, [query], rows, weights=(1.0, 0.0)) == pytest.approx([0.5625, 0])
    assert scores(paper, [query], rows, weights=(0.0, 1.0)) == pytest.approx([0.25, 0])


@given(st.integers(0, 2**32), st.floats(0, 1))
def test_the_scan_is_the_plain_formula(seed, macro):
    rng = np.random.default_rng(seed)
    rows = np.hstack([rng.dirichlet([0.1] * 64, 9), rng.dirichlet([0.1] * 256, 9)], dtype=np.float32)
    terms = (1 - abs(rows - rows[0])) * np.minimum(rows, rows[0])
    expected = macro * terms[:, :64].sum(axis=1) + (1 - macro) * terms[:, 64:].sum(axis=1)
    assert scores(load_method("paper"), rows[:1], rows, weights=(macro, 1 - macro)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "sums"), [("blank", (1, 0)), ("one pixel", (0, 0)), ("one busy block", (0, 0)), ("noise", (0, 1))]
)
def test_missing_content_gives_an_empty_histogram_and_a_score_under_one(paper, name, sums):
    rows = paper.describe([ODD_PICTURES[name]])
    assert (rows[0, :64].sum(), rows[0, 64:].sum()) == pytest.approx(sums)
    assert scores(paper, rows, rows) == pytest.approx(0.7 * sums[0] + 0.3 * sums[1], abs=1e-6)


@pytest.mark.parametrize("name", PAPER_COMPARISON)
class TestThePaperAndItsBaselines:
    def test_a_crop_finds_its_source(self, name):
        method, sources = load_method(name), pictures(*range(6))
        rows, crops = method.describe(sources), method.describe([each[8:, 8:].copy() for each in sources])
        assert [scores(method, [crop], rows).argmax() for crop in crops] == list(range(6))
        assert [scores(method, [own], rows).max() for own in rows] == pytest.approx([1] * 6, abs=1e-3)

    def test_odd_pictures_give_finite_rows_and_scores_from_zero_to_one(self, name):
        method = load_method(name)
        rows = method.describe(list(ODD_PICTURES.values()))
        assert (rows.shape, rows.dtype) == ((len(ODD_PICTURES), method.row_width), method.row_dtype)
        found = np.array([scores(method, [each], rows) for each in rows])
        assert np.isfinite(rows).all()
        assert ((found >= 0) & (found <= 1)).all()

    def test_rows_and_scores_do_not_depend_on_their_neighbours(self, name):
        method, batch = load_method(name), pictures(1, 2, 3)
        rows = method.describe(batch)
        assert (method.describe(batch[2:]) == rows[2]).all()
        assert (scores(method, rows[:1], np.tile(rows, (11, 1))) == np.tile(scores(method, rows[:1], rows), 11)).all()

    def test_examples_are_averaged(self, name):
        method = load_method(name)
        rows = method.describe(pictures(1, 2, 3))
        first, second = (scores(method, [each], rows) for each in rows[:2])
        assert scores(method, rows[:2], rows) == pytest.approx((first + second) / 2)


def test_the_evidence_adds_up_to_the_real_scores(paper):
    first = np.asarray(scene(1))
    second = np.vstack([first[40:], np.asarray(scene(2))])
    rows = paper.describe([first, second])
    macro, micro = (scores(paper, rows[:1], rows, weights=weights)[1] for weights in ((1.0, 0.0), (0.0, 1.0)))
    assert min(macro, micro) > 0.1
    for pixels, evidence in zip((first, second), paper.explain(first, second), strict=True):
        assert (evidence.is_macro == split(working_pixels(pixels))).all()
        assert (evidence.macro_shares.sum(), evidence.micro_shares.sum()) == pytest.approx((macro, micro), abs=1e-5)
        assert not evidence.macro_shares[~evidence.is_macro].any()
        assert not evidence.micro_shares[evidence.is_macro].any()


def test_the_macro_content_is_redrawn_from_its_words(paper):
    word = paper.vocabulary.arrays["macro"][5].round().astype(np.uint8).reshape(4, 4, 3)
    redrawn = paper.explain(np.hstack([word, NOISE[:4, :4]]), NOISE)[0].redrawn
    assert (redrawn[:, :4] == word).all()
    assert (redrawn[:, 4:] == 255).all()


@pytest.mark.parametrize("name", ODD_PICTURES)
def test_odd_pictures_can_be_explained(paper, name):
    evidence, _ = paper.explain(ODD_PICTURES[name], np.asarray(scene(1)))
    assert evidence.redrawn.size
    assert np.isfinite([evidence.macro_shares, evidence.micro_shares]).all()
