"""All pairs within a dissimilarity of each other, by the nearest-neighbour search."""

import numpy as np

from nx_ddpg.arrays import BLOCK_ENTRIES, Floats, Ints, Pairs, row_blocks
from nx_ddpg.geometry.base import Metric
from nx_ddpg.geometry.given import Stored
from nx_ddpg.geometry.neighbors import nearest_among
from nx_ddpg.geometry.sampling import sample_rows

#: A pair this close to the radius is on it, so that round-off cannot cut a lattice's links.
ON_THE_RADIUS = 1 + 1e-9
#: Rows that are counted in full to size a search, at the least.
FEWEST_SAMPLED = 32
#: The first search asks for enough neighbours to settle this share of the points.
FIRST_SEARCH = 0.9
#: A point with more neighbours than were asked for asks again for this many times as many.
GROWTH = 4


def sampled_degrees(metric: Metric, radius: float) -> Ints:
    """Count the other points within the radius, for a sample of points."""
    everyone = np.arange(metric.n)
    rows = sample_rows(metric.n, max(FEWEST_SAMPLED, BLOCK_ENTRIES // metric.n))
    inside = [
        np.count_nonzero(metric.block(rows[part], everyone) <= radius * ON_THE_RADIUS, axis=1)
        for part in row_blocks(len(rows), metric.n, 8)
    ]
    return np.maximum(np.concatenate(inside) - 1, 0)


def pairs_within(metric: Metric, radius: float, degrees: Ints) -> tuple[Pairs, Floats]:
    """Return the unordered pairs with ``φ ≤ radius``, and their φ, given sampled degrees."""
    radius *= ON_THE_RADIUS
    if isinstance(metric, Stored):
        inside = metric.values <= radius
        return metric.pairs.take(inside), metric.values[inside]
    found = []
    unsettled = everyone = np.arange(metric.n)
    k = int(np.quantile(degrees, FIRST_SEARCH)) + 2
    while len(unsettled):
        index, values, _ = nearest_among(metric, unsettled, everyone, k)
        crowded = (values[:, -1] <= radius) & (k < metric.n)
        inside = (values <= radius) & (index > unsettled[:, None]) & ~crowded[:, None]
        found.append((unsettled[inside.nonzero()[0]], index[inside], values[inside]))
        unsettled, k = unsettled[crowded], GROWTH * k
    i, j, values = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(Pairs(i, j).keys(metric.n))
    return Pairs(i, j).take(order), values[order]
