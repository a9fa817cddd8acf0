"""What every metric offers."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from nx_ddpg._utils.arrays import Floats, Ints, Pairs

#: Writing and comparing one entry of a block costs as much as this many multiply-adds.
ENTRY_WORK = 50


class Coordinates(NamedTuple):
    """Dense points whose p-norm distances rank pairs as a metric does. Searches exploit them."""

    points: Floats
    p: float = 2
    #: Added to the squared distance for each end of a pair. Only with ``p = 2``.
    offsets: Floats | None = None


class Metric(ABC):
    """Dissimilarities φ ≥ 0 among ``n`` points. Infinity marks a pair that cannot be joined."""

    n: int
    #: The number of features that a typical point stores.
    width = 1
    #: How many times slower a block is than a dense matrix product of the same shape.
    slowdown = 1
    #: Whether a block costs as much as its whole rows, however few its columns.
    by_whole_rows = False
    #: Whether a large search may go by landmarks, as there are no coordinates to index.
    suits_landmarks = False
    #: No dissimilarity exceeds this.
    ceiling: float = np.inf
    #: The power of the distance that φ grows as. Unknown metrics are taken to be squares.
    power = 2
    coordinates: Coordinates | None = None

    @property
    def entry_work(self) -> int:
        """The multiply-adds that one entry of a block counts for.

        Every limit on work that can change a result is stated in this unit. Work is counted and
        not timed, so that results are the same on every machine.
        """
        return self.slowdown * (self.width + ENTRY_WORK)

    @abstractmethod
    def paired(self, i: Ints, j: Ints) -> Floats:
        """Return φ(i[e], j[e]) for each e, to full relative precision."""

    @abstractmethod
    def block(self, rows: Ints, columns: Ints) -> Floats:
        """Return a new array of φ from rows to columns, to about eight digits."""

    def distances(self, values: Floats) -> Floats:
        """Return dissimilarities as lengths, which add up along a path."""
        return values if self.power == 1 else np.sqrt(values)

    def rough_block(self, rows: Ints, columns: Ints) -> Floats:
        """Return an increasing function of `block`, more quickly and to within `rough_error`."""
        return self.block(rows, columns)

    def rough_error(self, rows: Ints, values: Floats) -> Floats | float:
        """Bound the error of `rough_block` in each row, on entries up to the row's value."""
        return 0.0

    def first_duplicates(self) -> Ints:
        """Return for each point the first one known to be identical to it, or itself."""
        return np.arange(self.n)

    def shortlist(self, k: int) -> Pairs | None:
        """Return arcs, sorted, that hold each point's k nearest, if known without a search."""
        return None


class Subset(Metric):
    """Another metric on some of its points."""

    def __init__(self, metric: Metric, points: Ints) -> None:
        self.metric, self.points, self.n = metric, points, len(points)
        self.width, self.slowdown = metric.width, metric.slowdown
        self.by_whole_rows = metric.by_whole_rows
        if whole := metric.coordinates:
            offsets = None if whole.offsets is None else whole.offsets[points]
            self.coordinates = Coordinates(whole.points[points], whole.p, offsets)

    def paired(self, i: Ints, j: Ints) -> Floats:
        return self.metric.paired(self.points[i], self.points[j])

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.metric.block(self.points[rows], self.points[columns])
