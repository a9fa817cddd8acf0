"""What the labelling calls return."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from nx_ddpg._data.frames import node_index
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg.labels._calibration import DESIGN_EFFECT, Assessment
from nx_ddpg.labels._rules import UNLABELLED

#: The share of the intervals that should hold the true accuracy.
LEVEL = 0.95
#: With fewer tested seeds the interval spans nearly everything.
FEWEST_TESTS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Propagation:
    """The result of `propagate_labels`, by node in the graph's order."""

    #: A Series of each node's class, or None where no seed reaches it.
    labels: pd.Series
    #: A DataFrame with a column for each class, whose largest entry in a row is the label. Rows
    #: sum to 1, or to 0 where no seed reaches. A named `method` gives its own scores.
    scores: pd.DataFrame
    #: The rule that was used: "lgc", "harmonic" or "poisson", or "blend" after `classify_nodes`.
    method: str
    #: The rule's α.
    alpha: float
    #: Where the classes' sizes came from: "given", "auto", or None if they were not corrected.
    priors: str | None
    #: The given values that were read as no label, besides None and NaN.
    unlabeled: tuple[Hashable, ...]
    #: Class numbers: the given ones, and the answer.
    _seeds: Ints
    _classes: Ints
    _assess: Callable[[], Assessment] | Assessment

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """A DataFrame of each class's probability, calibrated on the seeds.

        Rows sum to 1, or to 0 where no seed reaches. A seed has 1 for its own class.
        """
        return pd.DataFrame(self._assessment.probabilities, self.scores.index, self.scores.columns)

    @cached_property
    def confidence(self) -> pd.Series:
        """A Series of the probability that each node's label is right, or 0 without a label."""
        own = self._assessment.probabilities[np.arange(len(self._classes)), self._classes]
        return pd.Series(own, self.scores.index, name="confidence")

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """A DataFrame with a row for each class.

        ``count`` is the nodes with this label, ``seeds`` those among them that were given, and
        ``expected`` the class's estimated size. ``precision`` and ``recall`` are estimated on the
        nodes that are not seeds, and are NaN where there are none to judge.
        """
        k, free = self.scores.shape[1], (self._seeds == UNLABELLED) & (self._classes != UNLABELLED)
        seeds, found = (
            np.bincount(c + 1, minlength=k + 1)[1:] for c in (self._seeds, self._classes)
        )
        hits = pd.Series(np.bincount(self._classes[free], self.confidence[free], k))
        unknown = self._assessment.probabilities[free].sum(axis=0)
        table = pd.DataFrame({"count": found, "seeds": seeds, "expected": seeds + unknown})
        table = table.assign(precision=hits / (found - seeds), recall=hits / unknown)
        return table.set_axis(self.scores.columns).rename_axis("class")

    @property
    def accuracy(self) -> float | None:
        """The estimated share of the unlabelled nodes that are right: their mean confidence.

        A node that no seed reaches is wrong. None if every node is a seed, or if the seeds are too
        few: it takes ten that other seeds reach, and two a class on average.
        """
        free = self._seeds == UNLABELLED
        few = (~free).sum() < 2 * self.scores.shape[1]
        if few or not free.any() or self._assessment.tested.sum() < FEWEST_TESTS:
            return None
        return float(self.confidence[free].mean())

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        """The ends of a 95% confidence interval for `accuracy`, or None where that is None."""
        if not (accuracy := self.accuracy):
            return None if accuracy is None else (0.0, 0.0)
        unknown = self._assessment.probabilities[self._seeds == UNLABELLED]
        reach = float(unknown.any(axis=1).mean())
        low, high = _interval(accuracy / reach, unknown.sum(axis=0), self._assessment.tested)
        return reach * low, reach * high

    @cached_property
    def _assessment(self) -> Assessment:
        return self._assess() if callable(self._assess) else self._assess

    def __repr__(self) -> str:
        nodes, classes = self.scores.shape
        names = "method", "alpha", "priors", "unlabeled"
        decided = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"<{type(self).__name__} of {classes:,} classes to {nodes:,} nodes: {decided}>"


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Propagation):
    """The result of `classify_nodes`: a `Propagation` whose scores are its probabilities."""

    #: A DataFrame with the rows "features", "links" and "both". Without links it has "features",
    #: for the kernels, and a row for each DDPG that was tried. ``accuracy`` is the share of seeds
    #: that the source gets right when they are held out, and ``weight`` is its share in the answer.
    #: A seed of which the source says nothing counts as wrong. A class's only seed cannot be held
    #: out, and does not count.
    evidence: pd.DataFrame
    #: How the features were read: ``smoothing``, ``column_types`` and ``nodes_without_features``.
    report: dict[str, object]


def _interval(right: float, sizes: Floats, tested: Ints) -> tuple[float, float]:
    """Return Clopper and Pearson's interval around an estimated share of right labels.

    Seeds need not be a random sample, so those of a class count by its expected size.
    """
    variance = ((sizes / sizes.sum()) ** 2 / tested.clip(1)).sum()
    trials, tail = 1 / (DESIGN_EFFECT * variance + 1 / sizes.sum()), (1 - LEVEL) / 2
    hits, misses = right * trials, (1 - right) * trials
    low = special.betaincinv(hits, misses + 1, tail) if hits > 1e-9 else 0
    high = special.betaincinv(hits + 1, misses, 1 - tail) if misses > 1e-9 else 1
    return float(low), float(high)


def tables(
    nodes: Iterable[Hashable], classes: list[Hashable], numbers: Ints, scores: Floats
) -> tuple[pd.Series, pd.DataFrame]:
    """Return the labels and the scores, by node."""
    index, columns = node_index(nodes), pd.Index(classes, tupleize_cols=False)
    return class_names(classes, numbers).set_axis(index), pd.DataFrame(scores, index, columns)


def evidence_table(accuracies: dict[str, float], weights: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame({"accuracy": accuracies, "weight": weights}).rename_axis("source")


def class_names(classes: list[Hashable], numbers: Ints) -> pd.Series:
    """Return the class of each number, and None for `UNLABELLED`."""
    named = pd.Series(np.fromiter([*classes, None], object)[numbers], dtype=object, name="label")
    return named if UNLABELLED in numbers else named.infer_objects()
