"""A network with its features and references, read once for every call on it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
from scipy import sparse

from nx_ddpg._data.links import link_attributes, links_of
from nx_ddpg._data.node_features import NodeFeatures, node_features
from nx_ddpg._data.points import attribute_names, check_not_empty, row_names
from nx_ddpg._data.references import outside_references, with_coupling
from nx_ddpg._data.weights import as_graph, weight_matrix
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._features.structure import structural_order
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs
from nx_ddpg.typing import ColumnTypes, FeaturesLike, GraphLike, Missing


@dataclass
class Dataset:
    """G, and the keywords that say how to read it. Each part is read when it is first needed."""

    G: nx.Graph
    features: FeaturesLike | None
    nodelist: Iterable[Hashable] | None = None
    missing: Missing = "error"
    column_types: ColumnTypes = "auto"
    #: "auto" stands for the attribute "weight", if the links have it.
    strength: str | None = None
    references: str | None = None

    @classmethod
    def of(
        cls,
        G: GraphLike | None,
        features: FeaturesLike | None,
        nodelist: Iterable[Hashable] | None,
        *reading: Any,
    ) -> Self:
        """Read a network or, if G is None, a table whose rows are nodes without links."""
        if G is None:
            nodelist = None if nodelist is None else list(nodelist)
            if features is None or attribute_names(features):
                raise ValueError("without a graph, the features must be a table or a matrix")
            G = nx.empty_graph(row_names(features, nodelist))
        return cls(as_graph(G), features, nodelist, *reading)

    def __post_init__(self) -> None:
        self.links, self.n = links_of(self.G), len(self.G)
        check_not_empty(self.G)
        self.nodelist = None if self.nodelist is None else list(self.nodelist)
        name = "weight" if self.strength == "auto" else self.strength
        if name and not any(name in data for data in link_attributes(self.G)):
            if self.strength != "auto" and self.links.size:
                raise ValueError(f"{name!r} is to weigh the links, but no link has that attribute")
            name = None
        self.weight = name

    @cached_property
    def strengths(self) -> Floats:
        """Those of the links, in units of their geometric mean."""
        if not (self.weight and self.links.size):
            return np.ones(self.links.size)
        strengths = weight_matrix(self.G, self.weight)[self.links]
        strengths /= strengths.max() or 1  # Equal ones become exactly 1.
        return strengths / np.exp(np.log(strengths[strengths > 0]).sum() / self.links.size)

    @cached_property
    def shares(self) -> Floats:
        """The strengths as weights, of which the top tenth are full."""
        full = np.quantile(self.strengths, 0.9) if self.links.size else 1
        return np.minimum(self.strengths / (full or 1), 1)

    @cached_property
    def A(self) -> sparse.csr_array:
        """The links of positive strength, whose mean is 1."""
        strengths = self.strengths
        A = self.links.matrix(strengths / (strengths.mean() if strengths.any() else 1), self.n)
        A.eliminate_zeros()
        return A

    @cached_property
    def cited(self) -> sparse.csr_array | None:
        """The TF-IDF of the references that leave the network."""
        return outside_references(self.G, self.references)

    @cached_property
    def relations(self) -> sparse.csr_array:
        """The links, and the pairs that their references couple."""
        return with_coupling(self.A, self.cited)

    @cached_property
    def given(self) -> NodeFeatures:
        return node_features(self.G, self.features, self.nodelist, self.missing, self.column_types)

    @cached_property
    def prepared(self) -> NetworkFeatures:
        given = self.given
        return NetworkFeatures(self.relations, given.matrix, given.described, given.types)

    @cached_property
    def report(self) -> dict[str, Any]:
        """How all was read. An attribute that was not used is ""."""
        report: dict[str, Any] = {"nodes_without_features": self.n}
        if self.given.matrix is not None:
            report["column_types"] = self.given.describe(self.prepared.columns.types)
            report["nodes_without_features"] = int((~self.prepared.known).sum())
        report["strength"] = self.weight or ""
        report["references"] = "" if self.cited is None else self.references
        return report | ({"missing": "infer"} if self.missing == "infer" else {})

    @cached_property
    def order(self) -> Ints:
        """The nodes by their links and then their features, so that samples ignore G's order."""
        if self.features is None:
            return structural_order(self.A)
        X = self.prepared.exact.X
        return structural_order(self.A, X @ (X.T @ (1 + self.A.sum(axis=1))))

    @cached_property
    def points(self) -> Floats:
        """The features of a table that `is_table`, with a column for each value of a category."""
        columns = self.prepared.columns
        X: Any = columns.matrix if "category" in columns.types else self.given.matrix
        return X.toarray() if sparse.issparse(X) else X

    @cached_property
    def is_table(self) -> bool:
        """Whether the nodes are points: they have no links, and features that are not words."""
        if self.features is None or self.relations.nnz or sparse.issparse(self.given.matrix):
            return False
        return self.n > 2 and bool(self.prepared.known.all())

    def comparable(self, pairs: Pairs) -> Mask:
        """Mark the pairs whose ends both have features."""
        if self.features is None:
            return np.zeros(pairs.size, bool)
        return self.prepared.known[pairs.i] & self.prepared.known[pairs.j]

    def on_pairs(self, pairs: Pairs, values: Floats, others: float = 0) -> Floats:
        """Spread the links' values over sorted pairs that include the links."""
        spread = np.full(pairs.size, others, float)
        spread[np.searchsorted(pairs.keys(self.n), self.links.keys(self.n))] = values
        return spread
