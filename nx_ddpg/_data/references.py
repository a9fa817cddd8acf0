"""What nodes cite outside their network, and which of them that relates: bibliographic coupling."""

from itertools import chain

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._features.words import tf_idf
from nx_ddpg._neighbors.paths import best_joined, paired_products
from nx_ddpg._utils.checks import abbreviated

#: The node attribute that is read if the nodes have it.
REFERENCES = "references"
_LISTS = list, tuple, set, frozenset, np.ndarray
#: From this cosine of their references, two nodes count as linked.
COUPLED = 0.05
#: A node proposes at most this many, so that a much cited work makes no clique.
PARTNERS = 10


def outside_references(G: nx.Graph, name: str | None) -> sparse.csr_array | None:
    """Return the TF-IDF of the works outside G that several nodes cite, or None if there are none.

    A row has unit length over all of its node's outside works, so products of rows are cosines.
    """
    if not name or (name == REFERENCES and not any(G.nodes.values())):
        return None
    values = [value for _, value in G.nodes(data=name)]
    lists = [value if isinstance(value, _LISTS) else () for value in values]
    if name != REFERENCES:
        if all(value is None for value in values):
            raise ValueError(f"`references` names {name!r}, but no node has that attribute")
        given = zip(G, values, strict=True)
        if bad := [u for u, value in given if not (isinstance(value, _LISTS) or pd.isna(value))]:
            raise ValueError(f"`references` must be lists, unlike those of {abbreviated(bad)}")
    if not (sizes := np.fromiter(map(len, lists), int, len(G))).any():
        return None
    codes, works = pd.factorize(np.fromiter(map(str, chain.from_iterable(lists)), object))
    rows = np.repeat(np.arange(len(G)), sizes)
    cited = sparse.csr_array((np.ones(len(codes), bool), (rows, codes)), (len(G), len(works)))
    cited = cited[:, ~pd.Index(works, object).isin(set(map(str, G)))].astype(float)
    shared = cited.sum(axis=0) > 1
    return tf_idf(cited)[:, shared] if shared.any() else None


def with_coupling(A: sparse.csr_array, references: sparse.csr_array | None) -> sparse.csr_array:
    """Return the links A, and links of strength 1 between the coupled nodes that have none."""
    if references is None:
        return A
    n = A.shape[0]
    pairs = best_joined(references, references.T.tocsr(), np.full(n, PARTNERS), A)
    pairs = pairs.take(paired_products(references, pairs) > COUPLED)
    return A + pairs.matrix(np.ones(pairs.size), n)
