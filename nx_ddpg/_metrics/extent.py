"""How far the data extends: the largest and the mean dissimilarity, in less than quadratic time."""

import math
from collections.abc import Iterator

import numpy as np

from nx_ddpg._metrics.base import Coordinates, Metric
from nx_ddpg._metrics.given import Stored
from nx_ddpg._metrics.vectors import GATHER_SHRINK, product_error, squared_norms
from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Floats, Ints, row_blocks
from nx_ddpg._utils.sampling import SAMPLE_SIZE

#: Multiply-adds, about a second, after which the longest pair found stands for the longest of all.
EXACT_WORK = 3e10
#: Rows that are compared with all others for a mean: all of them at this size, fewer beyond.
EXACT_MEAN_NODES = 4000
#: At most this share of the points are outliers. More of them are a part of the data.
OUTLIER_SHARE = 0.05
#: In a mean, no value counts for more than this many times the largest that is no outlier.
WINSOR_LIMIT = 5


def upper_quantile(values: Floats) -> Floats:
    """Return the largest value of each row that surely is no outlier, as a column."""
    return np.quantile(values, 1 - OUTLIER_SHARE, axis=-1, method="higher", keepdims=True)


def winsorized_mean(values: Floats) -> Floats:
    """Return the mean of each row of non-negative values, with outliers capped."""
    limits = WINSOR_LIMIT * upper_quantile(values)
    return np.minimum(values, np.where(limits > 0, limits, np.inf)).mean(axis=-1)


def largest_dissimilarity(metric: Metric) -> float:
    """Return the largest finite φ over all pairs, or twice the largest of a sparse matrix.

    Repeated steps to the farthest point give a long pair. Pairs that could be longer are scanned,
    outermost first, until `EXACT_WORK` is spent.
    """
    if isinstance(metric, Stored):
        return 2 * float(metric.values.max(initial=0))
    if metric.n < 2:
        return 0.0
    everyone = np.arange(metric.n)
    sphere = _Sphere(metric.coordinates) if metric.coordinates else None
    far = int(sphere.radii.argmax()) if sphere else 0
    best, span = 0.0, (far, far)
    while True:
        value, (_, far) = found = _longest(metric, np.array([far]), everyone)
        if value >= metric.ceiling:
            return metric.ceiling
        if value <= best:
            break
        best, span = found

    order = np.argsort(-sphere.radii, kind="stable") if sphere else everyone
    spent = 0.0
    for rows, columns in _tiles(metric):
        if spent >= EXACT_WORK or best >= metric.ceiling:
            break
        first, second = order[rows], order[columns]
        if sphere:
            could_be_longer = sphere.radii[second] > sphere.distance(*span) - sphere.radii[first[0]]
            if not could_be_longer[0] and rows.start == 0:
                break
            second = second[could_be_longer]
        spent += len(first) * len(second) * metric.entry_work
        if len(second) and not (sphere and sphere.all_closer(first, second, span)):
            best, span = max((best, span), _longest(metric, first, second))
    return float(metric.paired(np.array(span[:1]), np.array(span[1:]))[0]) if best else 0.0


def _tiles(metric: Metric) -> Iterator[tuple[slice, slice]]:
    """Cover all pairs, those among the first points first, in tiles that suit the metric."""
    entries = int(min(BLOCK_ENTRIES / 4, EXACT_WORK / metric.entry_work / 8))
    width = metric.n if metric.by_whole_rows else max(math.isqrt(entries), 1)
    height = max(entries // width, 1)
    for left in range(0, metric.n, width):
        for top in range(0, min(left + width, metric.n), height):
            yield slice(top, top + height), slice(left, left + width)


def mean_dissimilarity(metric: Metric) -> float:
    """Return the winsorized mean φ over pairs. Large inputs average rows from centre to rim."""
    n = metric.n
    if n < 2:
        return 0.0
    rows = everyone = np.arange(n)
    if n > EXACT_MEAN_NODES:
        count = max(SAMPLE_SIZE, EXACT_MEAN_NODES**2 // n)
        centre = np.linspace(0, n - 1, 8).astype(int)
        outwards = np.argsort(
            _Sphere(metric.coordinates).radii
            if metric.coordinates
            else metric.block(centre, everyone).sum(axis=0)
        )
        rows = outwards[(2 * np.arange(count) + 1) * n // (2 * count)]
    means = [
        winsorized_mean(metric.block(rows[part], everyone)) for part in row_blocks(len(rows), n)
    ]
    return float(winsorized_mean(np.concatenate(means))) * n / (n - 1)


def _longest(metric: Metric, rows: Ints, columns: Ints) -> tuple[float, tuple[int, int]]:
    values = metric.block(rows, columns)
    if np.isinf(values.max()):
        values[np.isinf(values)] = 0
    row, column = np.unravel_index(values.argmax(), values.shape)
    return float(values[row, column]), (int(rows[row]), int(columns[column]))


class _Sphere:
    """Points around their centre. Two are at most the sum of their ``radii`` apart."""

    def __init__(self, coordinates: Coordinates) -> None:
        self.points, self.p, offsets = coordinates
        self.centre = self.points.mean(axis=0)
        parts = row_blocks(len(self.points), GATHER_SHRINK * len(self.centre))
        radii = np.concatenate([self._norms(self.points[part] - self.centre) for part in parts])
        self.radii = radii if offsets is None else np.sqrt(radii**2 + offsets)

    def distance(self, i: int, j: int) -> float:
        return float(self._norms(self.points[[i]] - self.points[j])[0])

    def all_closer(self, rows: Ints, columns: Ints, pair: tuple[int, int]) -> bool:
        """Return whether a product in float32 shows all these points to be closer than a pair."""
        unit = self.radii[rows].max() + self.radii[columns].max()
        if self.p != 2 or not unit:
            return False
        A, B = (
            ((self.points[at] - self.centre) / unit).astype(np.float32) for at in (rows, columns)
        )
        halves = A @ B.T
        halves -= ((self.radii[columns] / unit) ** 2 / 2).astype(np.float32)
        longest = ((self.radii[rows] / unit) ** 2 - 2 * halves.min(axis=1)).max()
        error = product_error(len(self.centre), np.float32)
        return bool(longest + error < (self.distance(*pair) / unit) ** 2)

    def _norms(self, vectors: Floats) -> Floats:
        if self.p == 2:
            return np.sqrt(squared_norms(vectors))
        return np.linalg.norm(vectors, self.p, axis=1)
