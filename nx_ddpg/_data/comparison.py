"""How refinement and rewiring compare the nodes of a network, and how far they trust its links."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.points import as_points
from nx_ddpg._data.references import REFERENCES
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._utils.arrays import Floats, Mask, Pairs
from nx_ddpg.typing import Auto, MetricLike, MetricParams

#: The cosine of `smooth_features`. It has a name so that a report can say what "auto" chose.
PREPARED = "prepared_cosine"


class Comparison(NamedTuple):
    data: Dataset
    metric: Metric
    #: The keywords that repeat this comparison.
    report: dict[str, Any]
    #: The nodes that can be compared.
    known: Mask
    #: None under a named metric.
    prepared: NetworkFeatures | None = None

    def dissimilarities(self, pairs: Pairs) -> Floats:
        """Return φ on pairs that include the links. A strong link's ends count as closer."""
        return self.metric.paired(*pairs) * self.data.on_pairs(
            pairs, 2 / (1 + self.data.strengths), 1
        )

    def floors(self, pairs: Pairs, held: Floats | float) -> Floats:
        """Return the least weight of each of these pairs, which include the links.

        ``held`` is that of a link of full strength. One whose ends cannot be compared has 1.
        """
        held = np.where(self.known[np.array(self.data.links)].all(axis=0), held, 1)
        return self.data.on_pairs(pairs, held * self.data.shares)


def compare(
    data: Dataset, metric: MetricLike, params: MetricParams | None, smoothing: float | Auto
) -> Comparison:
    """Compare the prepared and smoothed features, or under a named metric the given ones."""
    h = share_or_auto("smoothing", smoothing, least=-1)
    if metric not in ("auto", PREPARED) and (metric != "cosine" or not h):
        if data.strength == "auto":
            data.weight = None  # The paper's method knows no strengths.
        if h:
            raise ValueError(
                "smoothed features are compared by cosine; set smoothing or metric, not both"
            )
        if data.features is None or data.missing != "error" or data.column_types != "auto":
            raise ValueError(
                f"the metric {metric!r} compares features as they are, so every node needs them "
                "and column_types has no effect; leave metric and smoothing at 'auto'"
            )
        if data.references not in (None, "", REFERENCES):
            raise ValueError(f"`references` has no effect under the metric {metric!r}")
        bound, named = as_points(data.G, data.features, data.nodelist, metric).bind(metric, params)
        report = {"smoothed": False, "smoothing": 0.0, "strength": data.weight or ""}
        return Comparison(data, bound, named | report, np.ones(data.n, bool))
    if params:
        raise ValueError("metric_params has no effect on smoothed features; name its metric")
    h = data.prepared.smoothing() if h is None else h
    vectors = data.prepared.smoothed(h)
    report = data.report | {"metric": PREPARED, "smoothed": bool(h), "smoothing": h}
    return Comparison(data, Cosine(vectors), report, squared_norms(vectors) > 0, data.prepared)


def share_or_auto(name: str, value: Any, least: float = 0) -> float | None:
    """Return a number from ``least`` to 1, or None for "auto"."""
    if value == "auto":
        return None
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= 1:
        return float(value)
    raise ValueError(f"{name} must be a number from {least} to 1, or 'auto', not {value!r}")
