import numpy as np
import pytest

from lookalike.ranking import gp_ucb
from lookalike.ranking.compact import unit
from lookalike.ranking.gp_ucb import Guide


def library(count):
    """Rows in clusters, and a score that follows them loosely."""
    rng = np.random.default_rng(0)
    rows = unit((rng.normal(size=(40, 32))[rng.integers(40, size=count)] + rng.normal(0, 0.6, (count, 32))).astype("f"))
    return rows, (rows @ rng.normal(size=32) + rng.normal(0, 0.1, count)).astype(np.float32)


def spend(rows, truth, budget, seen=0):
    scores, chosen = np.where(np.arange(len(rows)) < seen, truth, np.nan), []
    choosing = Guide(rows.__getitem__, np.arange(seen, len(rows)), budget)
    while len(chosen) < budget:
        picks = choosing.choose(scores, min(8, budget - len(chosen)))
        scores[picks] = truth[picks]
        chosen += picks.tolist()
    assert len(set(chosen)) == budget
    assert min(chosen) >= seen
    return chosen


@pytest.mark.parametrize(("count", "seen"), [(3000, 0), (40_000, 0), (40_000, 2000)])
def test_a_small_budget_finds_most_of_the_best(count, seen):
    rows, truth = library(count)
    assert np.isin(seen + np.argsort(-truth[seen:])[:10], spend(rows, truth, 250, seen)).sum() >= 8


@pytest.mark.parametrize("budget", [1, 2, 3, 29])
@pytest.mark.parametrize("score", [0.5, np.nan])
def test_equal_rows_and_failures_do_not_stop_it(budget, score):
    assert len(spend(np.ones((30, 4), np.float32), np.full(30, score, np.float32), budget)) == budget


def test_the_posterior_is_that_of_the_formula():
    rows, truth = library(60)
    process = gp_ucb._Process(np.arange(10), np.arange(10, 60), rows, 7)
    observed = [*range(10), *(process.take_best(truth[10:]) for _ in range(7))]
    kernel = np.exp(gp_ucb._SHARPNESS * (rows.astype(float) @ rows.T - 1))
    across = kernel[observed, 10:]
    solved = np.linalg.solve(kernel[np.ix_(observed, observed)] + gp_ucb._NOISE * np.eye(17), across)
    np.testing.assert_allclose(process.predict(truth), gp_ucb._targets(truth[observed]) @ solved, atol=1e-3)
    np.testing.assert_allclose(process.variance, 1 - (across * solved).sum(axis=0), atol=1e-4)
