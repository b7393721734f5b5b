"""Re-ranking a shortlist by the company that its pictures keep. Nothing is stored."""

from dataclasses import dataclass

import numpy as np

from lookalike.methods.compact import Floats, unit
from lookalike.methods.protocol import Scores


@dataclass(frozen=True)
class Reranking:
    """Links each picture to its nearest, smooths the vectors along the links, and compares them again."""

    links: int = 12
    rounds: int = 6
    strength: float = 0.6

    def rescore(self, query: Floats, vectors: Floats, scores: Scores) -> Scores:
        """New scores from 0 to 1 for unit `vectors`, whose `scores` against the unit vector `query` are known."""
        points = np.vstack([query, vectors])
        if len(points) <= 4 * self.links:
            return scores
        points -= points.mean(axis=0)
        cosines = unit(points) @ unit(points).T
        linked = (cosines >= np.partition(cosines, -self.links - 1)[:, -self.links - 1, None]).astype(np.float32)
        links = 0.8 * linked * linked.T + 0.1 * (linked + linked.T)
        links /= links.sum(axis=1, keepdims=True)
        for _ in range(self.rounds):
            points = links @ points
        points = unit(points)
        smoothed = np.clip((1 + points[1:] @ points[0]) / 2, 0, 1)
        return np.asarray(scores + self.strength * (1 - scores) * smoothed**2, np.float32)
