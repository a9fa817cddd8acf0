"""How far the data extends: the largest and the mean dissimilarity, in less than quadratic time."""

import numpy as np

from nx_ddpg.arrays import BLOCK_ENTRIES, Floats, Ints, row_blocks
from nx_ddpg.geometry.base import Coordinates, Metric
from nx_ddpg.geometry.given import Stored

#: Seconds of blocks, by the metric's own estimate, after which an estimate replaces an exact value.
#: Work is counted and not timed, so the result is the same on every machine.
EXACT_SECONDS = 2.0
#: Hops to the farthest point. They seldom find a longer pair after the third.
SWEEPS = 4
#: Values this close to a metric's ceiling have reached it.
AT_CEILING = 1 - 1e-12
#: Rows that are compared with all others for a mean: all of them at this size, fewer beyond.
EXACT_MEAN_NODES = 4000
FEWEST_MEAN_ROWS = 64


def largest_dissimilarity(metric: Metric) -> float:
    """Return the largest finite φ over all pairs, or twice the largest of a sparse matrix.

    Hopping to the farthest point gives a long pair. Only pairs that could beat it are then scanned,
    outermost first, until `EXACT_SECONDS` are spent.
    """
    if isinstance(metric, Stored):
        return 2 * float(metric.values.max(initial=0))
    if metric.n < 2:
        return 0.0
    everyone = np.arange(metric.n)
    radii = _radii(metric.coordinates) if metric.coordinates else None
    far = 0 if radii is None else int(radii.argmax())
    best, span = 0.0, (far, far)
    for _ in range(SWEEPS):
        value, (_, far) = found = _longest(metric, np.array([far]), everyone)
        if value >= AT_CEILING * metric.ceiling:
            return metric.ceiling
        best, span = max((best, span), found)

    order = everyone if radii is None else np.argsort(-radii, kind="stable")
    start, spent = 0, 0.0
    while start < metric.n and spent < EXACT_SECONDS and best < AT_CEILING * metric.ceiling:
        stop = metric.n
        if radii is not None and metric.coordinates:
            needed = _distance(metric.coordinates, *span) - radii[order[start]]
            stop = int(np.count_nonzero(radii > needed))
        if stop <= start:
            break
        entries = min(BLOCK_ENTRIES, EXACT_SECONDS / metric.entry_seconds / 8)
        rows = order[start:stop][: max(1, int(entries) // (stop - start))]
        best, span = max((best, span), _longest(metric, rows, order[start:stop]))
        spent += len(rows) * (stop - start) * metric.entry_seconds
        start += len(rows)
    return float(metric.paired(np.array(span[:1]), np.array(span[1:]))[0]) if best else 0.0


def mean_dissimilarity(metric: Metric) -> float:
    """Return the mean φ over distinct pairs. Large inputs average rows from centre to rim."""
    n = metric.n
    if n < 2:
        return 0.0
    rows = everyone = np.arange(n)
    if n > EXACT_MEAN_NODES:
        count = max(FEWEST_MEAN_ROWS, EXACT_MEAN_NODES**2 // n)
        centre = np.linspace(0, n - 1, 8).astype(int)
        outwards = np.argsort(
            _radii(metric.coordinates)
            if metric.coordinates
            else metric.block(centre, everyone).sum(axis=0)
        )
        rows = outwards[(2 * np.arange(count) + 1) * n // (2 * count)]
    total = 0.0
    for part in row_blocks(len(rows), n):
        values = metric.block(rows[part], everyone)
        values[np.arange(len(values)), rows[part]] = 0
        total += values.sum()
    return total / (len(rows) * (n - 1))


def _longest(metric: Metric, rows: Ints, columns: Ints) -> tuple[float, tuple[int, int]]:
    values = metric.block(rows, columns)
    if np.isinf(values.max()):
        values[np.isinf(values)] = 0
    row, column = np.unravel_index(values.argmax(), values.shape)
    return float(values[row, column]), (int(rows[row]), int(columns[column]))


def _radii(coordinates: Coordinates) -> Floats:
    """Return r such that points i and j are at most ``r[i] + r[j]`` apart."""
    points, p, offsets = coordinates
    radii = np.linalg.norm(points - points.mean(axis=0), p, axis=1)
    return radii if offsets is None else np.sqrt(radii**2 + offsets)


def _distance(coordinates: Coordinates, i: int, j: int) -> float:
    return float(np.linalg.norm(coordinates.points[i] - coordinates.points[j], coordinates.p))
