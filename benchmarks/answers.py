"""Missing links and communities on the ten networks, and their constants.

python -m benchmarks.answers [links] [communities] [constants]
"""

import random
import sys
from functools import partial
from unittest.mock import patch

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

import nx_ddpg as nd
from benchmarks import data
from benchmarks.harness import table

SEEDS = range(3)


def split(G, seed):
    """Return G without a random tenth of its links, and those links."""
    edges, rest = list(G.edges), G.copy()
    hidden = [edges[at] for at in np.random.default_rng(seed).permutation(len(edges))]
    hidden = hidden[: len(edges) // 10]
    rest.remove_edges_from(hidden)
    return rest, {frozenset(edge) for edge in hidden}


def share_found(pairs, hidden):
    return 100 * len(set(map(frozenset, pairs)) & hidden) / len(hidden)


def suggested(G, X, hidden):
    found = nd.suggest_links(G, X, top=len(hidden))
    return share_found(found[["source", "target"]].to_numpy(), hidden)


def best_products(M, A, top):
    """Return the unlinked pairs of rows of M with the largest products, of all pairs."""
    best = np.empty((0, 3))
    for start in range(0, A.shape[0], 1000):
        rows = slice(start, start + 1000)
        block = np.triu((M[rows] @ M.T).toarray() * (A[rows].toarray() == 0), start + 1)
        i, j = np.nonzero(block > (best[-1, 0] if len(best) == top else 0))
        best = np.vstack([best, np.column_stack([block[i, j], start + i, j])])
        best = best[np.argsort(-best[:, 0], kind="stable")[:top]]
    return best[:, 1:].astype(int)


def link_scores(name, seed):
    G, X, _ = data.network(name)
    G, hidden = split(G, seed)
    A = nx.to_scipy_sparse_array(G)
    adamic_adar = A @ sparse.diags_array(np.log(A.sum(axis=1).clip(2)) ** -0.5)
    peers = adamic_adar, sparse.csr_array(TfidfTransformer().fit_transform(X))
    found = [share_found(best_products(M, A, len(hidden)), hidden) for M in peers]
    return *found, suggested(G, None, hidden), suggested(G, X, hidden)


def links():
    rows, ratios = [], []
    for name in data.NETWORKS:
        scores = np.mean([link_scores(name, seed) for seed in SEEDS], axis=0)
        ratios.append(scores[-1] / scores[:2].max())
        rows.append([name, *(f"{score:.1f}" for score in scores), f"{ratios[-1]:.2f}"])
    print(table(["network", "Adamic-Adar", "cosine", "ours, links only", "ours", "ratio"], rows))
    print(f"Mean ratio {np.mean(ratios):.2f}, median {np.median(ratios):.2f}")


def nmi(y, partitions):
    return 100 * np.mean([normalized_mutual_info_score(y, labels) for labels in partitions])


def our_nmi(name, *, described=True, counted=True, seeds=SEEDS):
    G, X, y = data.network(name)
    arguments = G, X if described else None, int(y.max() + 1) if counted else None
    return nmi(y, (nd.find_communities(*arguments, seed=seed).labels for seed in seeds))


def igraph_leiden(G, seed):
    random.seed(seed)
    return igraph.Graph(len(G), list(G.edges)).community_leiden("modularity").membership


def communities():
    rows = []
    for name in data.NETWORKS:
        G, _, y = data.network(name)
        scores = (
            nmi(y, (igraph_leiden(G, seed) for seed in SEEDS)),
            our_nmi(name, described=False, counted=False),
            our_nmi(name, counted=False),
            our_nmi(name),
        )
        rows.append([name, *(f"{score:.1f}" for score in scores)])
    header = ["network", "igraph's Leiden", "ours, links only", "ours", "ours, number given"]
    print(table(header, rows))


def leave_one_out(constant, values, score):
    """Return the mean score at each value, and when the other networks choose the value."""
    scores = np.empty((len(data.NETWORKS), len(values)))
    for at, value in enumerate(values):
        with patch(f"nx_ddpg.communities._{constant}", value):
            scores[:, at] = [score(name) for name in data.NETWORKS]
    chosen = (scores.sum(axis=0) - scores).argmax(axis=1)
    means = ", ".join(f"{v}: {s:.1f}" for v, s in zip(values, scores.mean(axis=0), strict=True))
    return [constant, means, f"{scores[np.arange(len(scores)), chosen].mean():.1f}"]


def constants():
    rows = [
        leave_one_out("partition.DIFFUSION_STEPS", (0, 1, 4), partial(our_nmi, seeds=[len(SEEDS)])),
    ]
    print(table(["constant", "mean score by value", "chosen on the other nine"], rows))


if __name__ == "__main__":
    cases = {case.__name__: case for case in (links, communities, constants)}
    for name in sys.argv[1:] or cases:
        cases[name]()
