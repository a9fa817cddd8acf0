"""Features as terms that a person can read: "graph", "high income" or "city: Paris"."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.feature_names import feature_names
from nx_ddpg._data.node_features import NodeFeatures
from nx_ddpg._data.points import attribute_names
from nx_ddpg._features.network import for_all_nodes
from nx_ddpg._utils.arrays import Floats, Ints, Pairs, one_hot, ranks_in_groups, row_blocks

#: The terms that are listed for a pair or a community: about what a table's cell holds.
LISTED_TERMS = 5
#: The ε of `contrast`. A term that less than this share of a group has does not describe it.
RARE = 0.04


class Terms(NamedTuple):
    #: Which node has which term.
    matrix: sparse.csr_array
    names: list[str]
    #: False if the columns are known only by their positions.
    named: bool

    def shared(self, pairs: Pairs) -> list[str]:
        """Return the rarest terms that both ends of each pair have."""
        rarity = 1 / self.matrix.sum(axis=0).clip(1)
        texts: list[str] = []
        for part in row_blocks(pairs.size, self.matrix.nnz // self.matrix.shape[0]):
            both = (self.matrix[pairs.i[part]] * self.matrix[pairs.j[part]]).tocoo()
            texts += map(", ".join, self._best(both, rarity[both.col]))
        return texts

    def telling(self, members: sparse.csr_array) -> list[list[str]]:
        """Return the terms that set each group apart, given a row of ones for each."""
        scores = contrast(members, self.matrix)
        return self._best(scores, scores.data)

    def _best(self, entries: sparse.coo_array, scores: Floats) -> list[list[str]]:
        order = np.lexsort((entries.col, -scores, entries.row))
        order = order[(ranks_in_groups(entries.row[order]) < LISTED_TERMS) & (scores[order] > 0)]
        best: list[list[str]] = [[] for _ in range(entries.shape[0])]
        for row, term in zip(entries.row[order].tolist(), entries.col[order].tolist(), strict=True):
            best[row].append(self.names[term])
        return best


def contrast(members: sparse.csr_array, terms: sparse.csr_array) -> sparse.coo_array:
    """Score ``p log((p + ε) / (q + ε))`` if a share p of a group has a term, and q of others."""
    counts = (members @ terms).tocoo()
    sizes = members.sum(axis=1)[counts.row]
    inside = counts.data / sizes
    outside = (terms.sum(axis=0)[counts.col] - counts.data) / (terms.shape[0] - sizes).clip(1)
    return sparse.coo_array(
        (inside * np.log((inside + RARE) / (outside + RARE)), counts.coords), counts.shape
    )


def read_terms(data: Dataset, names: Iterable[str] | None) -> Terms | None:
    """Return the words, the categories, and the measurements in the top or bottom quarter."""
    G, features, given = data.G, data.features, data.given
    if (X := given.matrix) is None:
        if names is not None:
            raise ValueError("feature_names has no effect without features")
        return None
    if names is None and attribute_names(features) == ["features"]:
        names = feature_names(G)
    named = names is not None or given.names != list(range(X.shape[1]))
    if names is None:
        names = [str(name) if named else f"column {name}" for name in given.names]
    names = [str(name) for name in names]
    if len(names) != X.shape[1]:
        raise ValueError(f"feature_names has {len(names):,} names for {X.shape[1]:,} columns")
    types = data.prepared.columns.types if "auto" in given.types else given.types

    words = np.flatnonzero(np.isin(types, ("word", "mixed")))
    blocks, terms = [sparse.csr_array(X[:, words] != 0)], [names[at] for at in words]
    measured = np.flatnonzero(types == "measurement")
    for side, block in _extremes(X[:, measured]):
        blocks.append(block)
        terms += [f"{side} {names[at]}" for at in measured]
    for at, codes, values in _categories(given, types):
        blocks.append(one_hot(codes))
        terms += [f"{names[at]}: {value}" for value in values]
    matrix = for_all_nodes(sparse.hstack(blocks, format="csr"), given.described)
    return Terms(matrix.astype(bool), terms, named)


def _extremes(X: Floats | sparse.csr_array) -> Iterator[tuple[str, sparse.csr_array]]:
    values = X.toarray() if isinstance(X, sparse.csr_array) else X
    if values.size:
        low, high = np.quantile(values, (0.25, 0.75), axis=0)
        yield "high", sparse.csr_array((values >= high) & (values > low))
        yield "low", sparse.csr_array((values <= low) & (values < high))


def _categories(given: NodeFeatures, types: np.ndarray) -> Iterator[tuple[int, Ints, pd.Index]]:
    """Yield each category's position, codes and values, as the user wrote them."""
    for at in np.flatnonzero(types == "category").tolist():
        if given.table is None:
            column = sparse.csr_array(given.matrix)[:, [at]].toarray().ravel()
        else:
            column = given.table.iloc[:, at]
        codes, values = pd.factorize(column)
        yield at, codes, values
