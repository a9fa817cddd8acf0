"""Link prediction: the pairs that are worth scoring, and how much each looks like a link."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._features.smoothing import transitions
from nx_ddpg._features.words import unit_rows
from nx_ddpg._metrics.vectors import Cosine
from nx_ddpg._neighbors.paths import best_joined, largest_in_rows, paired_products, path_sums
from nx_ddpg._neighbors.search import nearest
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs
from nx_ddpg.links._evidence import Evidence, evidence_for
from nx_ddpg.links._model import fit_log_odds, random_pairs

#: The most similar nodes whose links propose candidates, and the fewest candidates a node.
NEIGHBORS = 10
#: The share of the links that the probabilities take to be missing.
MISSING = 0.1
#: A second fit, among the likeliest pairs, needs this many links there.
LEAST_CLOSE = 100
#: Near-duplicates differ by less than this times the squared dissimilarity of typical neighbours.
#: That is a cosine above 0.9 for texts, and next to nothing where few columns make many alike.
DUPLICATE = 0.15


class Prediction(NamedTuple):
    pairs: Pairs
    probabilities: Floats
    #: The nodes most like one end that are linked to the other, summed by their similarity.
    similar_linked: Floats
    similarity: Floats
    is_duplicate: Mask


def predict_links(data: Dataset, count: int, search: str, seed: int) -> Prediction:
    """Score each node's best by shared neighbours, features, references and similar nodes' links.

    The model is fitted to the links and to all other pairs: the candidates stand for themselves,
    and random pairs for the rest.
    """
    A, n, counts = data.A, data.n, np.full(data.n, count)
    near, by_features = _alike(data, count, search)
    X = unit_rows(A)
    twins = _sharing(X, NEIGHBORS)
    similar = by_features + _largest(twins, paired_products(X, twins), n)
    found = [near, best_joined(A, transitions(A), count + np.diff(A.indptr), A)]
    found.append(best_joined(similar, A, counts, A))
    if data.cited is not None:
        found.append(_sharing(data.cited, count))
    i, j = np.hstack([*found, _siblings(A, np.hstack(found))])
    links, pairs = Pairs(*sparse.triu(A).coords), Pairs.unordered(i, j, n)
    pairs = pairs.take(~np.isin(pairs.keys(n), links.keys(n)))
    chance, expected = random_pairs(data, seed)
    others = ~np.isin(chance.keys(n), pairs.keys(n))

    listed = Pairs(*np.hstack([pairs, chance.take(others), links]))
    weights = np.r_[np.ones(pairs.size), 1 / expected[others], np.ones(links.size)]
    evidence, is_link = evidence_for(data, listed), np.arange(listed.size)[::-1] < links.size
    alike = np.log1p(_linked(by_features, A, listed))[:, None]
    predictors = np.hstack([evidence.predictors(), _details(evidence), alike])
    log_odds = fit_log_odds(predictors, is_link, weights)
    # What tells the best candidates apart differs from what tells them from random pairs.
    close = log_odds > np.sort(log_odds[: pairs.size])[::-1][: links.size].min(initial=np.inf)
    if (close & is_link).sum() >= LEAST_CLOSE:
        refitted = fit_log_odds(predictors, is_link, weights * close)
        log_odds = np.where(close, refitted, log_odds.clip(max=refitted[close].min()))
    probabilities = special.expit(log_odds[: pairs.size] + special.logit(MISSING))
    similarity = evidence.similarity[: pairs.size]
    typical = np.median(1 - by_features.data) if by_features.nnz else 0.0
    is_duplicate = 1 - similarity < DUPLICATE * typical**2
    return Prediction(pairs, probabilities, _linked(similar, A, pairs), similarity, is_duplicate)


def _siblings(A: sparse.csr_array, proposed: Ints) -> Pairs:
    """Pair off the nodes of a hub that was too busy to propose any, if they have no candidate."""
    nodes = np.setdiff1d(np.flatnonzero(np.diff(A.indptr)), proposed)
    hubs = A.indices[A.indptr[nodes]]
    nodes, hubs = nodes[np.argsort(hubs, kind="stable")], np.sort(hubs)
    return Pairs(nodes[:-1], nodes[1:]).take(hubs[:-1] == hubs[1:])


def _details(evidence: Evidence) -> Floats:
    """Return predictors that matter only among likely pairs: how paths count at each degree."""
    degrees = np.log1p([evidence.lower_degree, evidence.higher_degree])
    paths = np.sqrt([evidence.two_steps, evidence.three_steps])
    counts = np.log1p([evidence.three_steps, evidence.three_steps * np.exp(degrees.mean(axis=0))])
    return np.vstack([counts, paths * degrees, paths * degrees[::-1]]).T


def _linked(similar: sparse.csr_array, A: sparse.csr_array, pairs: Pairs) -> Floats:
    """Sum the similarities of the nodes that are like one end and linked to the other."""
    ones = np.ones(A.shape[0])
    return path_sums(similar, A, pairs, ones) + path_sums(similar, A, Pairs(*pairs[::-1]), ones)


def _alike(data: Dataset, count: int, search: str) -> tuple[Pairs, sparse.csr_array]:
    """Return the pairs that are near in their features, and each node's best similarities."""
    if data.features is None:
        return Pairs(*np.zeros((2, 0), int)), sparse.csr_array(data.A.shape)
    X = data.prepared.exact.X
    near = nearest(Cosine(data.prepared.broad), count, search).pairs()[0]
    if sparse.issparse(X):  # Rare words are lost in the principal components.
        near = near.union(_sharing(X, count), data.n)
    near = near.take(data.comparable(near))
    return near, _largest(near, 1 - data.prepared.exact.paired(*near), data.n)


def _sharing(X: sparse.csr_array, count: int) -> Pairs:
    """Return for each row the others with which it has the largest products."""
    n = X.shape[0]
    return best_joined(X, X.T.tocsr(), np.full(n, count), sparse.csr_array((n, n)))


def _largest(pairs: Pairs, similarity: Floats, n: int) -> sparse.csr_array:
    """Return each node's `NEIGHBORS` largest positive similarities among these pairs."""
    S = pairs.take(similarity > 0).matrix(similarity[similarity > 0], n).tocoo()
    best = largest_in_rows(S, np.full(n, NEIGHBORS))
    return sparse.csr_array((S.data[best], (S.row[best], S.col[best])), (n, n))
