"""A data set's smallest and largest scale, which near-duplicates and outliers cannot set."""

from functools import cached_property

import numpy as np

from nx_ddpg._metrics.base import Metric, Subset
from nx_ddpg._metrics.extent import largest_dissimilarity, upper_quantile
from nx_ddpg._metrics.given import Stored
from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.sampling import SAMPLE_SIZE, sample_rows

#: Among n points, a point's m nearest are its duplicates if their squared distances are below
#: ``DUPLICATE × PENALTY^(m²/n)`` of the next point's. A few large groups are more likely real
#: clusters, so they must be tighter, down to the round-off of float32.
DUPLICATE, PENALTY, ROUND_OFF = 1e-3, 0.2, 1e-12
#: A tight group of more than this share of the points is the data, and the rest are outliers.
LARGEST_GROUP = 0.75
#: An outlier is this many times more dissimilar from the typical point than nearly all points are.
OUTLIER = 1e3
#: The widest ratio of the largest scale to the smallest that a solve in float64 can certify.
DYNAMIC_RANGE = 1e9


class Scales:
    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self._sample = metric.block(sample_rows(metric.n, SAMPLE_SIZE), np.arange(metric.n))

    @cached_property
    def spacing(self) -> float:
        """The dissimilarity from a typical point to the nearest that is no duplicate, or 0."""
        n, copies = self.metric.n, np.arange(self.metric.n - 1)
        squared = np.maximum(DUPLICATE * PENALTY ** (copies**2 / n), ROUND_OFF)
        ratios = np.where(copies < LARGEST_GROUP * n - 1, squared ** (self.metric.power / 2), 0)
        nearest: list[float] = []
        for row in self._sample:
            row = np.sort(row[np.isfinite(row)])
            gaps = np.flatnonzero(
                (row[:-1] <= ratios[: max(len(row) - 1, 0)] * row[1:]) & (row[1:] > 0)
            )
            nearest.extend(row[gaps[-1:] + 1])
        return float(np.quantile(nearest, 0.5, method="lower")) if nearest else 0.0

    @property
    def resolution(self) -> float:
        """The dissimilarity up to which two points are duplicates."""
        return DUPLICATE ** (self.metric.power / 2) * self.spacing

    def largest(self) -> float:
        """Return the largest dissimilarity among the points that are not outliers, or 0.

        For a sparse matrix, which holds only near pairs, it is twice the largest value.
        """
        if isinstance(self.metric, Stored):
            remoteness = self.metric.values
            fence = self._fence(remoteness)
            bulk = 2 * remoteness.max(where=remoteness <= fence, initial=0)
        else:
            remoteness = np.nan_to_num(np.median(self._sample, axis=0), posinf=0)
            fence = self._fence(remoteness)
            inliers = np.flatnonzero(remoteness <= fence)
            if len(inliers) < self.metric.n:
                bulk = largest_dissimilarity(Subset(self.metric, inliers))
            elif self.metric.ceiling <= self._sample.max() < np.inf:
                bulk = self.metric.ceiling
            else:
                bulk = largest_dissimilarity(self.metric)
        # An outlier counts less the farther it is past the fence, so the scale is continuous.
        fading = fence * (fence / remoteness[remoteness > fence]) ** 2
        return float(min(fading.max(initial=bulk), DYNAMIC_RANGE * self.spacing or np.inf))

    def _fence(self, remoteness: Floats) -> float:
        distinct = remoteness[remoteness > self.resolution]
        return OUTLIER * float(upper_quantile(distinct)[0]) if len(distinct) else np.inf
