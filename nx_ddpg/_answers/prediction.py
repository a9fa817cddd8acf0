"""Link prediction. Hiding some of a network's links teaches what a missing one looks like."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from nx_ddpg._answers.paths import best_joined, largest_in_rows, path_sums
from nx_ddpg._features.network import NetworkFeatures
from nx_ddpg._features.smoothing import transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import Cosine
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import Floats, Mask, Pairs

#: The most similar nodes whose links count as evidence, and the fewest candidates a node.
NEIGHBORS = 10
#: A tenth of the links is hidden at a time, until this many have been.
FOLDS, HIDDEN_LINKS = 10, 3000
#: The unlinked pairs that one fold is trained on, at most. More do not change the fit.
UNLINKED_PAIRS = 100_000
#: Near-duplicates differ by less than this times the squared dissimilarity of typical neighbours.
#: That is a cosine above 0.9 for texts, and next to nothing where few columns make many alike.
DUPLICATE = 0.15


class Likeness:
    """What the features say of pairs. It does not depend on the links."""

    def __init__(self, prepared: NetworkFeatures, count: int, search: str) -> None:
        n, self.known = len(prepared.known), prepared.known
        X = unit_rows(prepared.for_all_nodes(prepared.columns.matrix))
        self.exact, self.broad = Cosine(X), Cosine(prepared.on_sphere(prepared.components))
        near = nearest(self.broad, count, search).pairs()[0]
        if sparse.issparse(X):  # Rare words are lost in the principal components.
            rare = best_joined(X, X.T.tocsr(), np.full(n, count), sparse.csr_array((n, n)))
            near = near.union(rare, n)
        self.near = near.take(self.known[near.i] & self.known[near.j])
        self.nearest = _largest(self.near, self.similarity(self.near), n)

    def similarity(self, pairs: Pairs) -> Floats:
        return 1 - self.exact.paired(*pairs)

    def is_duplicate(self, similarity: Floats) -> Mask:
        typical = np.median(1 - self.nearest.data) if self.nearest.nnz else 0.0
        return 1 - similarity < DUPLICATE * typical**2


class Evidence(NamedTuple):
    shared_neighbors: Floats
    adamic_adar: Floats
    resource_allocation: Floats
    #: The nodes most like one end that are linked to the other, summed by their similarity.
    similar_by_links: Floats
    similar_by_features: Floats
    similarity: Floats
    broad_similarity: Floats
    lower_degree: Floats
    higher_degree: Floats

    def predictors(self) -> Floats:
        shared, low, high = self.shared_neighbors, self.lower_degree, self.higher_degree
        sizes = self.adamic_adar, self.resource_allocation, low, high
        similar = self.similar_by_links, self.similar_by_features
        overlaps = shared / (1 + low), shared / (1 + high), shared > 0
        similarities = (
            self.similarity,
            np.sqrt((1 - self.similarity).clip(0)),
            self.broad_similarity,
        )
        return np.column_stack([*np.log1p(sizes + similar), *overlaps, *similarities])


class Network:
    """Links, and each node's most similar nodes: by their links, and by features."""

    def __init__(self, A: sparse.csr_array, likeness: Likeness | None) -> None:
        self.A, self.likeness, self.n, self.degree = A, likeness, A.shape[0], A.sum(axis=1)
        X, none = unit_rows(A), sparse.csr_array(A.shape)
        near = best_joined(X, X.T.tocsr(), np.full(self.n, NEIGHBORS), none)
        cosines = path_sums(X, X, self._from_lower(near), np.ones((self.n, 1)))
        self.by_links = _largest(near, cosines[:, 0], self.n)
        self.by_features = likeness.nearest if likeness else none

    def candidates(self, count: int) -> Pairs:
        """Return unlinked pairs that share neighbours, are similar, or link to similar nodes."""
        A, n = self.A, self.n
        pairs = best_joined(A, transitions(A), count + np.diff(A.indptr), A)
        similar = self.by_links + self.by_features
        pairs = pairs.union(best_joined(similar, A, np.full(n, count), A), n)
        if self.likeness:
            near = self.likeness.near
            pairs = pairs.union(near.take(~_among(near, A)), n)
        return pairs

    def evidence(self, pairs: Pairs) -> Evidence:
        A, degree, arcs = self.A, self.degree, self._from_lower(pairs)
        ones, size = np.ones((self.n, 1)), np.diff(A.indptr).clip(2)
        weights = np.column_stack([ones, 1 / np.log(size), 1 / size])
        shared, adar, allocation = path_sums(A, A, arcs, weights).T
        by_links, by_features = (
            (path_sums(near, A, pairs, ones) + path_sums(near, A, Pairs(*pairs[::-1]), ones))[:, 0]
            for near in (self.by_links, self.by_features)
        )
        exact: Floats = np.zeros(pairs.size)
        broad = exact
        if self.likeness:
            exact, broad = self.likeness.similarity(pairs), 1 - self.likeness.broad.paired(*pairs)
        low, high = degree[arcs.i], degree[arcs.j]
        return Evidence(shared, adar, allocation, by_links, by_features, exact, broad, low, high)

    def _from_lower(self, pairs: Pairs) -> Pairs:
        swap = self.degree[pairs.i] > self.degree[pairs.j]
        return Pairs(np.where(swap, pairs.j, pairs.i), np.where(swap, pairs.i, pairs.j))


def link_probabilities(network: Network, evidence: Evidence, count: int, seed: int) -> Floats:
    """Fit a logistic regression that finds hidden links, and apply it to the evidence."""
    from sklearn.linear_model import LogisticRegression

    predictors, hidden, weights = map(
        np.concatenate, zip(*_examples(network, count, seed), strict=True)
    )
    centre, spread = predictors.mean(axis=0), predictors.std(axis=0)
    spread[spread == 0] = 1
    model = LogisticRegression(solver="newton-cholesky")
    model.fit((predictors - centre) / spread, hidden, weights)
    slopes = model.coef_[0] / spread
    return special.expit(evidence.predictors() @ slopes + model.intercept_[0] - centre @ slopes)


def _examples(network: Network, count: int, seed: int) -> Iterator[tuple[Floats, Mask, Floats]]:
    """Return the predictors of candidates, whether each is a hidden link, and its weight."""
    # A link with every kind of evidence and a pair with none decide where links are too few.
    prior = Evidence(*[np.array([1.0, 0.0])] * 7, *np.ones((2, 2)))
    yield prior.predictors(), np.array([True, False]), np.ones(2)
    links, rng = sparse.triu(network.A, format="coo"), np.random.default_rng(seed)
    fold = rng.permutation(links.nnz) % FOLDS
    for at in range(min(FOLDS, links.nnz, math.ceil(FOLDS * HIDDEN_LINKS / max(links.nnz, 1)))):
        A = Pairs(*links.coords).take(fold != at).matrix(links.data[fold != at], network.n)
        rest = Network(A, network.likeness)
        pairs = rest.candidates(count)
        hidden, share = _among(pairs, network.A), min(UNLINKED_PAIRS / max(pairs.size, 1), 1)
        used = hidden | (rng.random(pairs.size) < share)
        weights = np.where(hidden[used], 1, 1 / share)
        yield rest.evidence(pairs.take(used)).predictors(), hidden[used], weights


def _among(pairs: Pairs, A: sparse.csr_array) -> Mask:
    return A[pairs] > 0 if pairs.size else np.zeros(0, bool)


def _largest(pairs: Pairs, similarity: Floats, n: int) -> sparse.csr_array:
    """Return each node's `NEIGHBORS` largest positive similarities among these pairs."""
    S = pairs.take(similarity > 0).matrix(similarity[similarity > 0], n).tocoo()
    best = largest_in_rows(S, np.full(n, NEIGHBORS))
    return sparse.csr_array((S.data[best], (S.row[best], S.col[best])), (n, n))
