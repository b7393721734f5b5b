import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import scene

from lookalike.methods.baselines.dcd import cluster
from lookalike.methods.baselines.palette import as_row, cell_colours, in_luv, merge_colours
from lookalike.methods.registry import load_method


def colours_of(row):
    return [colour for colour in row.reshape(8, 4).astype(float) if colour[3]]


def likeness(one, other, within, alpha):
    distance = np.linalg.norm(one[:3] - other[:3])
    return 1 - distance / (alpha * within) if distance < within else 0


def plain_dcd(query, row):
    query, row = colours_of(query), colours_of(row)
    cross = sum(likeness(p, q, 16, 1.2) * p[3] * q[3] for p in query for q in row)
    return 1 - np.sqrt(np.clip((sum(colour[3] ** 2 for colour in query + row) - 2 * cross) / 2, 0, 1))


def plain_lba(query, row):
    pairs = itertools.product(colours_of(query), colours_of(row))
    return min(1, sum(likeness(p, q, 25, 2) * (1 - abs(p[3] - q[3])) * min(p[3], q[3]) for p, q in pairs))


def plain_merge(palette, nearer_than, rarer_than):
    colours = [*palette]
    while len(colours) > 1:
        rarest = min(range(len(colours)), key=lambda number: colours[number][3])
        pairs = itertools.combinations(range(len(colours)), 2)
        pairs = sorted((np.linalg.norm(colours[i][:3] - colours[j][:3]), i, j) for i, j in pairs)
        if pairs[0][0] >= nearer_than:
            if colours[rarest][3] >= rarer_than:
                break
            pairs = [pair for pair in pairs if rarest in pair[1:]]
        both = np.array([colours.pop(pairs[0][2]), colours.pop(pairs[0][1])])
        colours.append(np.array([*np.average(both[:, :3], axis=0, weights=both[:, 3]), both[:, 3].sum()]))
    return np.array(colours)


def random_palette(rng, size):
    return np.column_stack([rng.uniform(0, 50, (size, 3)), rng.dirichlet([1] * size)])


def score(name, query, rows):
    return load_method(name).compare(query, np.array(rows), None)


def test_both_similarities_worked_on_paper():
    # The first colours are 12 apart, with shares 1/2 and 1; the other colour is near nothing.
    query, other = as_row(np.array([[50, 0, 0, 0.5], [90, 60, 0, 0.5]])), as_row(np.array([[62, 0, 0, 1.0]]))
    squared = 0.25 + 0.25 + 1 - 2 * (1 - 12 / 19.2) * 0.5
    assert score("dcd", query, [other, query]) == pytest.approx([1 - (squared / 2) ** 0.5, 1])
    assert score("lba", query, [other, query]) == pytest.approx([(1 - 12 / 50) * 0.5 * 0.5, 1])


@pytest.mark.parametrize(("name", "plain"), [("dcd", plain_dcd), ("lba", plain_lba)])
@given(seed=st.integers(0, 2**32))
def test_each_scan_is_its_plain_formula(name, plain, seed):
    rng = np.random.default_rng(seed)
    query, *rows = (as_row(random_palette(rng, rng.integers(1, 9))) for _ in range(8))
    assert score(name, query, rows) == pytest.approx([plain(query, row) for row in rows], abs=1e-5)


@given(st.integers(0, 2**32), st.integers(1, 8), st.sampled_from([0.0, 0.06, 0.3]))
def test_merging_is_the_plain_procedure(seed, size, rarer_than):
    palette = random_palette(np.random.default_rng(seed), size)
    expected = as_row(plain_merge(palette, 20.0, rarer_than))
    np.testing.assert_allclose(as_row(merge_colours(palette, 20.0, rarer_than)), expected, atol=1e-4)


@pytest.mark.parametrize("bits", [1, 5])
def test_cell_colours_are_the_plain_means(bits):
    pixels = np.asarray(scene(1, (48, 32)))
    flat = pixels.reshape(-1, 3)
    cells = np.unique(flat >> (8 - bits), axis=0, return_inverse=True)[1].ravel()
    expected = [[*flat[cells == cell].mean(axis=0), np.mean(cells == cell)] for cell in range(cells.max() + 1)]
    np.testing.assert_allclose(cell_colours(pixels, bits), expected)


def test_srgb_red_has_its_published_luv():
    assert in_luv(np.array([[255.0, 0, 0, 1]]))[0] == pytest.approx([53.24, 175.01, 37.76, 1], abs=0.1)


def test_lloyds_algorithm_finds_eight_separate_clouds():
    rng = np.random.default_rng(0)
    centres = np.array(list(itertools.product((0, 200), (0, 100), (0, 50))))
    clouds = centres[:, None] + rng.normal(0, 2, (8, 25, 3))
    found = cluster(np.column_stack([clouds.reshape(-1, 3), np.full(200, 1 / 200)]))
    found = found[np.lexsort(found[:, 2::-1].T > 25)]
    np.testing.assert_allclose(found, np.column_stack([clouds.mean(axis=1), np.full(8, 1 / 8)]))


@pytest.mark.parametrize(("name", "shares"), [("dcd", [0.6, 0.36, 0.04]), ("lba", [0.6, 0.4])])
def test_near_colours_merge_and_only_lba_gives_up_rare_ones(name, shares):
    stripes = [(120, 120, 120)] * 30 + [(135, 135, 135)] * 30 + [(255, 0, 0)] * 36 + [(255, 0, 140)] * 4
    (row,) = load_method(name).describe([np.array([stripes], np.uint8)])
    assert [colour[3] for colour in colours_of(row)] == pytest.approx(shares)
