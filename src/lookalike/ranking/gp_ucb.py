"""Choosing which pictures the model should look at, from the cheap rows that every picture has.

A Gaussian process over those rows predicts the model's score, and the pictures with the highest upper confidence
bound come next: GP-BUCB, after Desautels, Krause and Burdick (2014).
"""

from collections.abc import Callable

import numpy as np

from lookalike.ranking.compact import Floats, unit
from lookalike.ranking.rows import Ids

_SAMPLED_SHARE = 0.08
"""So much of a budget goes on a spread-out sample, unless as many pictures have been seen before."""
_OPTIMISM = 7
"""Standard deviations that are added to a prediction at first. They fall to none as the budget is spent."""
_SHARPNESS = 1.5
"""The kernel is exp(this × (cosine − 1))."""
_NOISE = 0.05
_EMPHASIS = 0.3
"""Standard scores z are fitted as exp(this × z), since only the best of them matter."""

# These bound time and memory in a library of any size.
_MOST_KNOWN, _MOST_CANDIDATES, _PICKS_A_FIT = 800, 10_000, 100
_RANDOM_CANDIDATES = 2_000
_ROWS_AT_ONCE = 4096


class Guide:
    """`rows_of` gives the cheap rows of some pictures."""

    def __init__(self, rows_of: Callable[[Ids], Floats], unseen: Ids, budget: int) -> None:
        self._rows_of, self._unseen, self._budget = rows_of, unseen, budget
        self._spent, self._random = 0, np.random.default_rng(0)
        self._process: _Process | None = None

    def choose(self, scores: Floats, count: int) -> Ids:
        """At most `count` pictures, each only once. `scores` is by picture id, and NaN for the unseen."""
        seen = np.flatnonzero(~np.isnan(scores))
        to_sample = max(2, round(_SAMPLED_SHARE * self._budget)) - len(seen)
        if not self._process or not self._process.room:
            self._process = self._fit(seen, scores, to_sample if to_sample > 0 else _PICKS_A_FIT)
        process, chosen = self._process, []
        predicted = process.predict(scores)
        optimism = _OPTIMISM * (1 - self._spent / self._budget)
        for _ in range(min(count, process.room)):
            if to_sample > 0:  # In proportion to the variance, so far from what has been drawn.
                merit = process.variance / self._random.exponential(size=len(predicted))
            else:
                merit = predicted + optimism * np.sqrt(process.variance)
            chosen.append(process.take_best(merit))
        self._spent += len(chosen)
        self._unseen = self._unseen[~np.isin(self._unseen, chosen)]
        return np.array(chosen, np.int64)

    def _fit(self, seen: Ids, scores: Floats, picks: int) -> "_Process":
        if len(seen) > _MOST_KNOWN:
            seen = self._best_and_random(seen, scores[seen], _MOST_KNOWN, _MOST_KNOWN // 2)
        candidates = self._unseen
        if len(candidates) > _MOST_CANDIDATES:
            merit = self._random.random(len(candidates), np.float32)
            merit = self._linear_prediction(seen, scores) if len(seen) > 1 else merit
            candidates = self._best_and_random(candidates, merit, _MOST_CANDIDATES, _RANDOM_CANDIDATES)
        return _Process(seen, candidates, self._rows_of(np.concatenate([seen, candidates])), min(picks, _PICKS_A_FIT))

    def _linear_prediction(self, seen: Ids, scores: Floats) -> Floats:
        """Ridge regression, which needs only one product for each unseen picture."""
        rows = unit(self._rows_of(seen))
        rows -= rows.mean(axis=0)
        ridge = np.eye(len(rows), dtype=np.float32) * (_NOISE / _SHARPNESS)
        direction = np.linalg.solve(rows @ rows.T + ridge, _targets(scores[seen])) @ rows
        chunks = np.split(self._unseen, range(_ROWS_AT_ONCE, len(self._unseen), _ROWS_AT_ONCE))
        return np.concatenate([unit(self._rows_of(chunk)) @ direction for chunk in chunks])

    def _best_and_random(self, ids: Ids, merit: Floats, count: int, random: int) -> Ids:
        order = np.argpartition(-merit, best := count - random)
        return np.concatenate([ids[order[:best]], self._random.choice(ids[order[best:]], random, replace=False)])


class _Process:
    """The posterior over the candidates. Each pick adds a row to a Cholesky factor, and needs no score for that."""

    def __init__(self, known: Ids, candidates: Ids, rows: Floats, picks: int) -> None:
        rows = unit(rows)
        count, self.room = len(known), min(picks, len(candidates))
        self._observed, self._candidates, self._rows = known.tolist(), candidates, rows[count:]
        self._is_taken = np.zeros(len(candidates), bool)
        self._inverse = np.zeros((count + picks, count + picks), np.float32)
        self._loadings = np.empty((count + picks, len(candidates)), np.float32)
        inverse = np.linalg.inv(np.linalg.cholesky(_kernel(rows[:count], rows[:count]) + _NOISE * np.eye(count)))
        self._inverse[:count, :count] = inverse
        self._loadings[:count] = loadings = inverse.astype(np.float32) @ _kernel(rows[:count], self._rows)
        self.variance = np.maximum(1 - np.einsum("ij,ij->j", loadings, loadings), 0)

    def predict(self, scores: Floats) -> Floats:
        count = len(self._observed)
        return self._inverse[:count, :count] @ _targets(scores[self._observed]) @ self._loadings[:count]

    def take_best(self, merit: Floats) -> int:
        best, count = int(np.argmax(np.where(self._is_taken, -np.inf, merit))), len(self._observed)
        own, pivot = self._loadings[:count, best].copy(), np.sqrt(self.variance[best] + _NOISE)
        self._inverse[count, :count], self._inverse[count, count] = -own @ self._inverse[:count, :count], 1
        self._inverse[count] /= pivot
        self._loadings[count] = (_kernel(self._rows[best], self._rows) - own @ self._loadings[:count]) / pivot
        self.variance = np.maximum(self.variance - np.square(self._loadings[count]), 0)
        self._is_taken[best], self.room = True, self.room - 1
        self._observed.append(picture_id := int(self._candidates[best]))
        return picture_id


def _kernel(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.exp(_SHARPNESS * (left @ right.T - 1)), np.float32)


def _targets(scores: Floats) -> Floats:
    """A picture that could not be described counts as an average one."""
    targets, is_known = np.zeros(len(scores), np.float32), ~np.isnan(scores)
    if is_known.any():
        targets[is_known] = _standard(np.exp(_EMPHASIS * _standard(scores[is_known])))
    return targets


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-6), np.float32)
