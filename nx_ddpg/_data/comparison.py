"""How refinement and rewiring compare the nodes of a network, and how far they trust its links."""

from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg._data.links import link_attributes, links_of
from nx_ddpg._data.node_features import node_features
from nx_ddpg._data.points import as_points, check_not_empty
from nx_ddpg._data.references import REFERENCES, outside_references
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.vectors import Cosine, squared_norms
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs
from nx_ddpg.links._evidence import Witness
from nx_ddpg.typing import Auto, ColumnTypes, FeaturesLike, MetricLike, MetricParams, Missing

#: The cosine of `smooth_features`. It has a name so that a report can say what "auto" chose.
PREPARED = "prepared_cosine"


class Attributed(NamedTuple):
    """A network, with the keywords that say how to read its features and its links."""

    G: nx.Graph
    features: FeaturesLike | None
    nodelist: Iterable[Hashable] | None = None
    missing: Missing = "error"
    column_types: ColumnTypes = "auto"
    strength: str | None = None
    references: str | None = None

    def links(self) -> tuple[Pairs, Floats]:
        """Return the links, and their strengths in units of their geometric mean."""
        G, links = self.G, links_of(self.G)
        check_not_empty(G)
        if self.strength is None or not links.size:
            return links, np.ones(links.size)
        if not any(self.strength in data for data in link_attributes(G)):
            raise ValueError(f"strength names {self.strength!r}, but no link has that attribute")
        strengths = weight_matrix(G, self.strength)[links]
        strengths /= strengths.max() or 1  # Equal ones become exactly 1.
        return links, strengths / np.exp(np.log(strengths[strengths > 0]).sum() / links.size)

    def witness(self, links: Pairs, strengths: Floats) -> tuple[Witness, dict[str, Any]]:
        """Return the links, references and prepared features, and how they were read."""
        given = node_features(self.G, self.features, self.nodelist, self.missing, self.column_types)
        A = links.matrix(strengths / (strengths.mean() if strengths.any() else 1), len(self.G))
        A.eliminate_zeros()
        witness = Witness(A, outside_references(self.G, self.references), *given[:2], given.types)
        report: dict[str, Any] = {"nodes_without_features": len(self.G)}
        if given.matrix is not None:
            report = {
                "column_types": given.describe(witness.prepared.columns.types),
                "nodes_without_features": int((~witness.prepared.known).sum()),
            }
        report["references"] = "" if witness.references is None else self.references
        return witness, report | ({"missing": "infer"} if self.missing == "infer" else {})


class Comparison(NamedTuple):
    metric: Metric
    links: Pairs
    strengths: Floats
    #: The keywords that repeat this comparison.
    report: dict[str, Any]
    #: The nodes that can be compared.
    known: Mask
    #: None under a named metric.
    witness: Witness | None = None

    @property
    def prepared(self) -> NetworkFeatures | None:
        return self.witness.prepared if self.witness else None

    def dissimilarities(self, pairs: Pairs) -> Floats:
        """Return φ on pairs that include the links. A strong link's ends count as closer."""
        values = self.metric.paired(*pairs)
        if "strength" in self.report:
            values[self._links_among(pairs)] *= 2 / (1 + self.strengths)
        return values

    def floors(self, pairs: Pairs, held: Floats | float) -> Floats:
        """Return the least weight of each of these pairs, which include the links.

        ``held`` is that of a link of full strength. One whose ends cannot be compared has 1.
        """
        held = np.where(self.known[self.links.i] & self.known[self.links.j], held, 1)
        return self._on_links(pairs, held * np.minimum(self.strengths, 1))

    def strengths_on(self, pairs: Pairs) -> Floats:
        return self._on_links(pairs, self.strengths)

    def _on_links(self, pairs: Pairs, values: Floats) -> Floats:
        spread = np.zeros(pairs.size)
        spread[self._links_among(pairs)] = values
        return spread

    def _links_among(self, pairs: Pairs) -> Ints:
        return np.searchsorted(pairs.keys(self.metric.n), self.links.keys(self.metric.n))


def compare(
    network: Attributed, metric: MetricLike, params: MetricParams | None, smoothing: float | Auto
) -> Comparison:
    """Compare the prepared and smoothed features, or under a named metric the given ones."""
    h = share_or_auto("smoothing", smoothing, least=-1)
    links, strengths = network.links()
    report: dict[str, Any] = {} if network.strength is None else {"strength": network.strength}
    if metric not in ("auto", PREPARED) and not (h and metric == "cosine"):
        if h:
            raise ValueError(
                "smoothed features are compared by cosine; set smoothing or metric, not both"
            )
        if network.features is None or network.missing != "error" or network.column_types != "auto":
            raise ValueError(
                f"the metric {metric!r} compares features as they are, so every node needs them "
                "and column_types has no effect; leave metric and smoothing at 'auto'"
            )
        if network.references not in (None, "", REFERENCES):
            raise ValueError(f"`references` has no effect under the metric {metric!r}")
        bound, named = as_points(network.G, network.features, network.nodelist, metric).bind(
            metric, params
        )
        report |= named | {"smoothed": False, "smoothing": 0.0}
        return Comparison(bound, links, strengths, report, np.ones(bound.n, bool))
    if params:
        raise ValueError("metric_params has no effect on smoothed features; name its metric")
    witness, read = network.witness(links, strengths)
    h = witness.prepared.smoothing() if h is None else h
    vectors = witness.prepared.smoothed(h)
    report |= read | {"metric": PREPARED, "smoothed": bool(h), "smoothing": h}
    return Comparison(
        Cosine(vectors), links, strengths, report, squared_norms(vectors) > 0, witness
    )


def share_or_auto(name: str, value: Any, least: float = 0) -> float | None:
    """Return a number from ``least`` to 1, or None for "auto"."""
    if value == "auto":
        return None
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= 1:
        return float(value)
    raise ValueError(f"{name} must be a number from {least} to 1, or 'auto', not {value!r}")
