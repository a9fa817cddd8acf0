"""Seeded awkward data, and the dense check of a default call on it.

``python -m tests.awkward 10000`` checks that many cases.
"""

import sys
import time

import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist

import nx_ddpg as nd
from tests import oracles

KINDS = "normal", "clusters", "integers", "one-hot", "mixed", "heavy tails"
CALLS = "points", "cosine", "refine raw", "refine", "rewire"


def distinct_points(kind, n, rng):
    d = rng.choice([1, 1, 2, 3, 8, 30])
    X, categories = rng.normal(size=(n, d)), rng.integers(2, 9)
    one_hot = np.eye(categories)[rng.integers(categories, size=n)]
    return {
        "normal": X,
        "clusters": X + 10 ** rng.uniform(0, 7) * rng.normal(size=(3, d))[rng.integers(3, size=n)],
        "integers": rng.integers(0, rng.choice([2, 5, 40]), (n, d)).astype(float),
        "one-hot": one_hot,
        "mixed": np.column_stack([one_hot, rng.integers(18, 60, n), X[:, :2]]),
        "heavy tails": X / rng.normal(size=(n, 1)),
    }[kind]


def features(seed):
    """Return points of one kind, perhaps repeated, blurred, with outliers, or in float32."""
    rng = np.random.default_rng(seed)
    n, copies = rng.integers(8, 120), rng.choice([1, 1, 2, 4, 20])
    X = distinct_points(rng.choice(KINDS), max(n // copies, 4), rng).repeat(copies, axis=0)
    if rng.random() < 0.7:
        X += 10.0 ** rng.integers(-15, -2) * rng.normal(size=X.shape)
    if rng.random() < 0.3:
        X[rng.integers(len(X), size=rng.integers(1, 4)), 0] = 10.0 ** rng.integers(2, 13)
    return X.astype(np.float32) if rng.random() < 0.25 else X


def network(n, seed):
    return nx.barabasi_albert_graph(n, 1 + seed % 3, seed=seed)


def checked_residual(call, seed):
    """Make a default call on this seed's data, and return its residual by a dense inverse."""
    X = features(seed)
    G = network(len(X), seed)
    links = nx.to_numpy_array(G) > 0
    if call in ("points", "cosine"):
        metric = "sqeuclidean" if call == "points" else call
        return oracles.residual(nd.ddpg_graph(X, metric=metric), oracles.dissimilarities(X, metric))
    if call == "refine raw":
        H = nd.refine_graph(G, X, metric="sqeuclidean", keep_connected=False)
        return oracles.residual(H, cdist(X, X, "sqeuclidean"), links)
    H = nd.rewire_graph(G, X) if call == "rewire" else nd.refine_graph(G, X)
    fates = nd.explain_edges(G, H)
    H.remove_edges_from(fates.loc[fates.rejected, ["source", "target"]].to_numpy())
    fates = fates[~fates.rejected]
    phi = np.full(links.shape, np.inf)
    phi[fates.source.to_numpy(int), fates.target.to_numpy(int)] = fates.dissimilarity
    phi = np.minimum(phi, phi.T)
    held = np.isclose(nx.to_numpy_array(H), 0.3, atol=1e-3) if call == "refine" else None
    floors = oracles.link_floors(G, H, nd.smooth_features(G, X))
    if call == "refine":
        floors = np.isfinite(phi) * np.where(floors == 1, 1, H.graph["link_trust"])
    return oracles.residual(H, phi, np.isfinite(phi), held, floors)


if __name__ == "__main__":
    began, failures = time.process_time(), 0
    for seed in range(int(sys.argv[1])):
        call = CALLS[seed % len(CALLS)]
        try:
            assert (residual := checked_residual(call, seed)) <= 1e-3, residual
        except Exception as error:
            failures += 1
            print(seed, call, repr(error), flush=True)
    print(f"{failures} failures in {time.process_time() - began:.0f} s")
    sys.exit(bool(failures))
