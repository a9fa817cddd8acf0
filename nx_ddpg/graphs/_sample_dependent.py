"""The sample-dependent graph's weights W, a block of rows at a time. W itself is never held.

With ``d_ij = φ_ij / Σ_k φ_ik`` and ``s_ij = exp(−d_ij / 2t²)``, ``W_ij`` is ``s_ij`` where that
exceeds the mean of row i, the point itself included, and 0 elsewhere.
"""

import math
from functools import cached_property

import numpy as np

from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.extent import largest_dissimilarity, winsorized_mean
from nx_ddpg._metrics.vectors import Cosine, SquaredEuclidean, centred, squared_norms
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import BLOCK_ROWS, Floats, Ints, Mask, Pairs, row_blocks
from nx_ddpg._utils.parallel import one_blas_thread, parallel_map
from nx_ddpg._utils.sampling import sample_rows

#: Values of β in ``2t² = 1 / (βn)``, in the order tried. The first keeps about one pair in eight.
#: Among few points in many dimensions it leaves each point similar only to itself.
SHARPNESS = (8, 4, 2, 1, 1 / 2, 1 / 4, 1 / 8)
#: Entries of the rows that stand for all when t is chosen and the arcs are counted in advance.
SAMPLED_ENTRIES = 1 << 18
#: Points that are tried as proof that near ones are above the mean, before a whole row is.
WITNESSES = 2048


class Similarity:
    """The weights for one metric and one t. Without a t, it is chosen on a sample of rows."""

    def __init__(self, metric: Metric, t: float | None) -> None:
        self.metric, self.n = metric, metric.n
        self._everyone = np.arange(self.n)
        self._sampled_rows = sample_rows(self.n, max(BLOCK_ROWS // 2, SAMPLED_ENTRIES // self.n))
        self.t = self._automatic_t() if t is None else t

    def expected_arcs(self) -> float:
        """Estimate the number of arcs from a sample of rows."""
        return self._sampled_degrees(self.t).mean() * self.n

    def arcs(self) -> tuple[Pairs, Floats, Floats]:
        """Return every arc between different points, sorted, with its weight and its φ."""
        blocks = self.blocks(self._everyone)
        found = parallel_map(Similarity._arcs_from, self, blocks)
        i, j, weights, values = map(np.concatenate, zip(*found, strict=True))
        return Pairs(i, j), weights, values

    def strongest_arcs(self, k: int) -> tuple[Pairs, Floats, Floats]:
        """Return each point's k strongest arcs, at about the cost of a neighbour search."""
        near = nearest(self.metric, k)
        s = self._decay(near.dissimilarity.copy(), self._totals[:, None], self.t)
        undecided = self._everyone[~self._surely_above_mean(s)]
        means = np.zeros(self.n)
        if len(undecided):
            blocks = self.blocks(undecided)
            means[undecided] = np.concatenate(parallel_map(Similarity._means, self, blocks))
        kept = s > means[:, None]
        return Pairs(kept.nonzero()[0], near.indices[kept]), s[kept], near.dissimilarity[kept]

    def rows(self, rows: Ints) -> tuple[Floats, Floats]:
        """Return these rows of s, and the mean that each must exceed."""
        return self._similarities(self._dissimilarities(rows), self.t)

    def _dissimilarities(self, rows: Ints) -> Floats:
        """Return whole rows of φ. Even a zero row under cosine is at 0 from itself."""
        values = self.metric.block(rows, self._everyone)
        values[np.arange(len(rows)), rows] = 0
        return values

    def _weigh(self, values: Floats, rows: Ints, t: float) -> Floats:
        s, means = self._similarities(values, t)
        s *= s > means[:, None]
        s[np.arange(len(rows)), rows] = 0
        return s

    def _similarities(self, values: Floats, t: float) -> tuple[Floats, Floats]:
        """Turn rows of φ into s, and return the means to exceed. Equal points are all joined."""
        totals = self._sum_rows(values)
        s = self._decay(values, totals[:, None], t)
        return s, np.where(totals > 0, s.mean(axis=1), 0)

    def _sum_rows(self, values: Floats) -> Floats:
        """A pair that cannot be joined counts as the farthest."""
        totals = values.sum(axis=1)
        return np.minimum(values, self._farthest).sum(axis=1) if np.isinf(totals).any() else totals

    @staticmethod
    def _decay(values: Floats, totals: Floats, t: float) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            values *= -1 / np.maximum(2 * t * t * totals, np.finfo(float).tiny)
            return np.exp(values, out=values)

    def _arcs_from(self, rows: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        values = self._dissimilarities(rows)
        W = self._weigh(values.copy(), rows, self.t).ravel()
        kept = np.flatnonzero(W > 0)
        return rows[kept // self.n], kept % self.n, W[kept], values.ravel()[kept]

    def _means(self, rows: Ints) -> Floats:
        return self.rows(rows)[1]

    def _row_totals(self, rows: Ints) -> Floats:
        return self._sum_rows(self._dissimilarities(rows))

    def _surely_above_mean(self, s: Floats) -> Mask:
        """Tell the rows whose weakest near neighbour, and so all of them, is above the mean.

        Only the point and its nearer neighbours exceed the weakest. It is above the mean once any
        other points fall short of it by more than those exceed it.
        """
        weakest = s.min(axis=1, initial=1, where=s > 0, keepdims=True)
        balance = 1 - weakest[:, 0] + np.maximum(s - weakest, 0).sum(axis=1)
        witnesses = sample_rows(self.n, WITNESSES)
        for batch in np.array_split(witnesses, max(1, len(witnesses) // BLOCK_ROWS)):
            unsettled = np.flatnonzero(balance >= 0)
            for part in row_blocks(len(unsettled), len(batch)):
                rows = unsettled[part]  # A geodesic costs by the row, so the batch gives the rows.
                values = self.metric.block(batch, rows).T
                theirs = self._decay(values, self._totals[rows, None], self.t)
                balance[rows] -= np.maximum(weakest[rows] - theirs, 0).sum(axis=1)
        return balance < 0

    @cached_property
    def _totals(self) -> Floats:
        """Return ``Σ_k φ_ik``. Squared distances sum to ``n ‖x‖² + Σ ‖y‖²`` about their mean."""
        metric = self.metric
        if isinstance(metric, Cosine) or type(metric) is SquaredEuclidean:
            own = _squared_radii(metric)
            offsets = 0 if metric.offsets is None else metric.offsets
            own += offsets
            return metric.link(self.n * own + own.sum() - 2 * offsets)
        blocks = self.blocks(self._everyone)
        return np.concatenate(parallel_map(Similarity._row_totals, self, blocks))

    @cached_property
    def _farthest(self) -> float:
        return largest_dissimilarity(self.metric)

    def _automatic_t(self) -> float:
        """Return the sharpest t that gives most points an arc.

        Outliers swell every row's total and so shrink d. The width shrinks by as much.
        """
        values = self._sample[self._sample.any(axis=1)]
        if np.isinf(values).any():
            values = np.minimum(values, self._farthest)
        bulk = np.median(winsorized_mean(values) / values.mean(axis=1)) if values.any() else 1
        for sharpness in SHARPNESS:
            t = math.sqrt(bulk / (2 * sharpness * self.n))
            if np.median(self._sampled_degrees(t)) > 0:
                break
        return t

    def _sampled_degrees(self, t: float) -> Ints:
        return np.count_nonzero(self._weigh(self._sample.copy(), self._sampled_rows, t), axis=1)

    @cached_property
    def _sample(self) -> Floats:
        with one_blas_thread():  # Its idle threads would spin on into the work that follows.
            return self._dissimilarities(self._sampled_rows)

    def blocks(self, rows: Ints) -> list[Ints]:
        return [rows[part] for part in row_blocks(len(rows), 4 * self.n, BLOCK_ROWS)]


def _squared_radii(metric: SquaredEuclidean) -> Floats:
    """Return each point's squared distance from the mean."""
    X = centred(metric.X)
    mean = X.mean(axis=0)
    return np.maximum(squared_norms(X) - 2 * (X @ mean) + mean @ mean, 0)
