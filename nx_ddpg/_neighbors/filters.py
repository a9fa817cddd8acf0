"""Candidate filters: each quickly lists a few points that include a query's k nearest."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple, Protocol

import numpy as np

from nx_ddpg._metrics.base import Coordinates, Metric
from nx_ddpg._metrics.separable import MULTIPLIED
from nx_ddpg._metrics.vectors import centre_of, product_error, squared_norms
from nx_ddpg._utils.arrays import BLOCK_ENTRIES, Floats, Ints, Pairs, row_blocks
from nx_ddpg._utils.parallel import parallel_map

#: A filter passes all that is within this factor of the k-th value, so that no tie is lost.
TIE_MARGIN = 1 + 1e-6
#: A k-d tree beats a scan where there are over ``TREE_POINTS × 2^d`` points in d dimensions.
TREE_POINTS = 150
#: Under other norms a scan is slow, so the tree wins up to here, or half as far without ``pow``.
TREE_DIMENSIONS = 16
#: Groups are this many times smaller than ``√(n/k)``, which balances the two passes of a scan.
GROUP_SHRINK = 4
#: With this many queries at once, reading every point's features is a small part of the cost.
MANY_QUERIES = 256
#: From this many dimensions and points, halving the products is worth a table of all the minima.
SYMMETRIC_DIMENSIONS, SYMMETRIC_POINTS = 500, 4000
#: Points on each side of a tile of that table: enough for a matrix product's full speed.
TILE_POINTS = 1500


class CandidateFilter(Protocol):
    #: The number of queries in one call of `shortlist`.
    queries_at_once: int

    def shortlist(self, queries: Ints) -> Pairs:
        """Return (position in ``queries``, position among the searched points), in any order."""


def choose_filter(
    metric: Metric, among: Ints, k: int, *, symmetric: bool = False
) -> CandidateFilter:
    """``symmetric`` says that the queries will be most of ``among``, and no other points."""
    coordinates = metric.coordinates
    if coordinates is None:
        return BlockScan(metric, among, k)
    dimensions = coordinates.points.shape[1]
    if coordinates.p != 2:
        low = dimensions <= (
            TREE_DIMENSIONS // 2 if coordinates.p in MULTIPLIED else TREE_DIMENSIONS
        )
        return Tree(coordinates, among, k) if low else BlockScan(metric, among, k)
    if coordinates.offsets is None and dimensions < math.log2(len(among) / TREE_POINTS):
        return Tree(coordinates, among, k)
    if symmetric and dimensions >= SYMMETRIC_DIMENSIONS and len(among) >= SYMMETRIC_POINTS:
        return SymmetricScan(coordinates, among, k)
    return SinglePrecisionScan(coordinates, among, k)


class Tree:
    """A k-d tree, for few dimensions."""

    queries_at_once = 4096

    def __init__(self, coordinates: Coordinates, among: Ints, k: int) -> None:
        from scipy.spatial import KDTree

        self.points, self.p, self.k = coordinates.points, coordinates.p, k
        self.tree = KDTree(self.points[among], balanced_tree=False)
        self.slack = 64 * np.spacing(np.abs(self.points).max())

    def shortlist(self, queries: Ints) -> Pairs:
        rows, columns = [], []
        unsettled, count = np.arange(len(queries)), self.k + 1
        while len(unsettled):  # Ask for more neighbours until the last is past every tie.
            distances, found = self.tree.query(self.points[queries[unsettled]], count, p=self.p)
            passed = distances <= TIE_MARGIN * distances[:, self.k - 1, None] + self.slack
            tied = passed[:, -1].copy()
            passed[tied] = False
            rows.append(unsettled[passed.nonzero()[0]])
            columns.append(found[passed])
            unsettled, count = unsettled[tied], 2 * count
        return Pairs(np.concatenate(rows), np.concatenate(columns))


class GroupMinima(NamedTuple):
    """Each query's least value in each group, and a way to see all the values in some groups."""

    minima: Floats
    #: Takes positions of queries and of groups, and returns a row of members for each.
    members_of: Callable[[Ints, Ints], Floats]


class Scan(ABC):
    """Compares each query with every point, without sorting or even keeping the values.

    Point p is member ``p // groups`` of group ``p % groups``. The k-th least of the groups' minima
    bounds the k-th least value from above, so only the few groups within that bound matter.
    """

    queries_at_once: int

    def __init__(self, size: int, k: int, least_members: int = 1) -> None:
        self.size, self.k = size, k
        self.members = max(least_members, math.isqrt(size // k) // GROUP_SHRINK)
        self.groups = -(-size // self.members)

    @abstractmethod
    def group_minima(self, queries: Ints) -> GroupMinima: ...

    @abstractmethod
    def add_margin(self, queries: Ints, bounds: Floats) -> Floats:
        """Raise the bounds by as much as the values may err."""

    def shortlist(self, queries: Ints) -> Pairs:
        minima, members_of = self.group_minima(queries)
        bounds = self.add_margin(queries, np.partition(minima, self.k - 1)[:, self.k - 1])
        bounds = np.minimum(bounds, np.finfo(minima.dtype).max).astype(minima.dtype)[:, None]
        rows, groups = np.divmod(np.flatnonzero(minima <= bounds), self.groups)
        passed = np.flatnonzero(members_of(rows, groups) <= bounds[rows])
        opened, members = np.divmod(passed, self.members)
        return Pairs(rows[opened], members * self.groups + groups[opened])


class BlockScan(Scan):
    """Scans the metric's own blocks."""

    def __init__(self, metric: Metric, among: Ints, k: int) -> None:
        super().__init__(len(among), k)
        self.metric, self.among = metric, among
        self.queries_at_once = min(MANY_QUERIES, max(1, 4 * BLOCK_ENTRIES // self.size))

    def group_minima(self, queries: Ints) -> GroupMinima:
        block = self.metric.rough_block(queries, self.among)
        padded = np.empty((len(queries), self.members * self.groups), block.dtype)
        padded[:, : self.size], padded[:, self.size :] = block, np.inf
        values = padded.reshape(len(queries), self.members, self.groups)
        return GroupMinima(values.min(axis=1), lambda rows, groups: values[rows, :, groups])

    def add_margin(self, queries: Ints, bounds: Floats) -> Floats:
        return TIE_MARGIN * bounds + 2 * self.metric.rough_error(queries, bounds)


class SinglePrecisionScan(Scan):
    """Scans ``‖x − y‖² − ‖x‖²`` as the float32 matrix product ``[x, 1] · [−2y, ‖y‖²]``.

    That product errs by at most ``ε (‖x‖² + ‖y‖²)``, which is below ``ε (3‖x‖² + 2‖x − y‖²)``.
    """

    #: Stands for infinity in the padding, since a true one would turn the product into NaN.
    FAR = 1e30

    def __init__(
        self, coordinates: Coordinates, among: Ints, k: int, least_members: int = 1
    ) -> None:
        n, dimensions = coordinates.points.shape
        super().__init__(len(among), k, least_members)
        in_cache = BLOCK_ENTRIES // 4 // self.groups
        self.queries_at_once = max(min(2 * dimensions, MANY_QUERIES), in_cache, 1)
        self.epsilon = product_error(dimensions, np.float32)

        self.points, self.centre = coordinates.points, centre_of(coordinates.points)
        parts = row_blocks(n, dimensions)
        norms = np.concatenate([squared_norms(self.points[part] - self.centre) for part in parts])
        if coordinates.offsets is not None:
            norms += coordinates.offsets
        self.unit = math.sqrt(norms.max()) or 1.0
        self.norms = norms / self.unit**2
        right = np.zeros((self.members * self.groups, dimensions + 1), np.float32)
        for part in row_blocks(self.size, dimensions):
            np.multiply(self.left(among[part]), -2, out=right[part])
        right[: self.size, -1], right[self.size :, -1] = self.norms[among], self.FAR
        self.right = right.reshape(self.members, self.groups, -1)

    def left(self, queries: Ints) -> Floats:
        moved = self.points[queries] - self.centre
        left = np.ones((len(queries), len(self.centre) + 1), np.float32)
        np.divide(moved, self.unit, out=left[:, :-1], casting="same_kind")
        return left

    def group_minima(self, queries: Ints) -> GroupMinima:
        left = self.left(queries)
        minima = self.right[0] @ left.T
        values = np.empty_like(minima)
        for member in self.right[1:]:
            np.minimum(minima, np.matmul(member, left.T, out=values), out=minima)

        def members_of(rows: Ints, groups: Ints) -> Floats:
            values = np.empty((len(rows), self.members), np.float32)
            for part in row_blocks(len(rows), 4 * self.members * left.shape[1]):
                members = self.right.take(groups[part], axis=1)
                values[part] = np.einsum("mpd,pd->pm", members, left[rows[part]])
            return values

        return GroupMinima(np.ascontiguousarray(minima.T), members_of)

    def add_margin(self, queries: Ints, bounds: Floats) -> Floats:
        norms = self.norms[queries]
        error = self.epsilon * (3 * norms + 2 * np.abs(bounds + norms))
        return bounds + 2 * error + np.finfo(np.float32).tiny / self.epsilon


class SymmetricScan(SinglePrecisionScan):
    """Tabulates the group minima of all the searched points, taking each pair's product once."""

    def __init__(self, coordinates: Coordinates, among: Ints, k: int) -> None:
        # With about as many groups as dimensions, the table is no larger than the points.
        super().__init__(
            coordinates, among, k, len(among) // max(coordinates.points.shape[1], k) or 1
        )
        self.among, self.queries_at_once = among, TILE_POINTS
        step = -(-TILE_POINTS // self.members)
        strips = [slice(start, start + step) for start in range(0, self.groups, step)]
        tiles = list(combinations_with_replacement(strips, 2))
        table = np.empty((self.members, self.groups, self.groups), np.float32)
        for (a, b), minima in zip(
            tiles, parallel_map(_tile_minima, self.right, tiles), strict=True
        ):
            table[:, a, b], table[:, b, a] = minima
        self.minima = table.reshape(-1, self.groups)

    def group_minima(self, queries: Ints) -> GroupMinima:
        left = self.left(queries)

        def members_of(rows: Ints, groups: Ints) -> Floats:
            values, order = np.empty((len(rows), self.members), np.float32), np.argsort(groups)
            for part in np.split(order, 1 + np.flatnonzero(np.diff(groups[order]))):
                values[part] = left[rows[part]] @ self.right[:, groups[part[0]]].T
            return values

        return GroupMinima(self.minima[np.searchsorted(self.among, queries)], members_of)


def _tile_minima(right: Floats, tile: tuple[slice, slice]) -> tuple[Floats, Floats]:
    """Return the minima of one strip's points over the other strip's groups, and the reverse."""
    (x, x_norms), (y, y_norms) = ((right[:, at, :-1], right[:, at, -1]) for at in tile)
    products = np.tensordot(x, y, (2, 2))
    products *= -0.5  # Both sides hold the factor −2.
    forward, backward = products + y_norms, products + x_norms[:, :, None, None]
    return forward.min(axis=2), backward.min(axis=0).transpose(1, 2, 0)
