"""Dense transcriptions of the problem, independent of the package."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist


def residual(G, phi, candidates=None, forest=None, floors=0):
    """Recompute G's residual from its weights. Candidates and forest are boolean matrices."""
    lam, n = G.graph["lam"], len(G)
    W = nx.to_numpy_array(G) / lam
    W = np.maximum(W, W.T)
    allowed = ~np.eye(n, dtype=bool) if candidates is None else candidates & ~np.eye(n, dtype=bool)
    assert not W[~allowed].any()
    K = np.linalg.inv(np.eye(n) + np.diag(W.sum(axis=1)) - W)
    R = (K.diagonal()[:, None] + K.diagonal() - 2 * K)[allowed]
    w, c, u = W[allowed], 2 * phi[allowed] / G.graph["scale"], 1 / lam
    lower = 0 if forest is None else 0.3 * u * forest[allowed]
    lower = np.maximum(lower, u * np.broadcast_to(floors, W.shape)[allowed])
    step = (R - c) / (np.maximum(R, c) * R)
    return (np.abs(np.clip(w + step, lower, u) - w) / np.minimum(u, 1 / R)).max(initial=0)


def link_floors(G, H, Z):
    """Return the least weights that H's trust in G's links gives. Z is the smoothed features."""
    A, trust = nx.to_numpy_array(G, weight=None), H.graph["link_trust"]
    unknown = ~np.asarray(Z).any(axis=1)
    floors = np.where(A @ A > 0, trust, max(2 * trust - 1, 0))
    return A * np.where(unknown | unknown[:, None], 1, floors)


def knn_mask(phi, k):
    rounded = phi.astype(np.float32)  # Values that agree to seven digits are tied.
    np.fill_diagonal(rounded, np.inf)
    nearest = np.argsort(rounded, axis=1, kind="stable")[:, :k]
    mask = np.zeros(phi.shape, bool)
    np.put_along_axis(mask, nearest, True, axis=1)
    return mask | mask.T


def equation_18(phi, lam_star, m, candidates=None):
    """Solve the paper's equation (18), or (35) on candidates, with σ², m and λ as printed."""
    cp = pytest.importorskip("cvxpy")

    n = len(phi)
    sigma2 = phi.max() / (2 * m)
    lam = 4 * sigma2 * lam_star
    A = cp.Variable((n, n), symmetric=True)
    L = cp.diag(cp.sum(A, axis=1)) - A
    log_det = cp.log_det(np.eye(n) / sigma2 + 4 / lam * L)
    most = (1 - np.eye(n)) * (1 if candidates is None else candidates)
    objective = cp.Minimize(-m * lam / 2 * log_det + cp.sum(cp.multiply(A, phi)))
    cp.Problem(objective, [A >= 0, most >= A]).solve(solver="CLARABEL")
    return A.value


def dissimilarities(X, metric):
    """Like ``cdist``, with cosines that keep their digits, and a zero row at 1 from all."""
    X = np.asarray(X, float)
    if metric != "cosine":
        return cdist(X, X, metric)
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    unit, blank = X / np.where(lengths > 0, lengths, 1), lengths == 0
    return np.where(blank | blank.T, 1, cdist(unit, unit, "sqeuclidean") / 2)
