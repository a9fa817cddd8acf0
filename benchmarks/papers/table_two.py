"""The DDPG paper's Table II: LGC's error on USPS and TEXT, over the twelve official splits."""

from itertools import product

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist

import nx_ddpg as nd
from benchmarks.data import ssl_book, ssl_book_splits
from benchmarks.harness import table
from nx_ddpg._data.metrics import make_metric
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._metrics.given import Tabulated
from nx_ddpg.labels._propagation import Diffusion, winners
from nx_ddpg.labels._rules import UNLABELLED

LAMS = 0.01, 0.1, 1, 10, 100
DEGREES = 6, 12, 24
ALPHAS = 0.2, 0.5, 0.8, 0.9, 0.95, 0.98
LABELLED = 10, 100
#: The paper's errors with 10 and 100 labels, under the unnormalised and the normalised Laplacian.
PAPER_DDPG = {
    ("usps", "sqeuclidean"): {"unnormalized": (13.02, 4.90), "normalized": (13.00, 5.48)},
    ("usps", "gaussian"): {"unnormalized": (12.24, 4.52), "normalized": (12.24, 4.39)},
    ("text", "cosine"): {"unnormalized": (36.00, 25.09), "normalized": (36.96, 25.32)},
    ("text", "chi2"): {"unnormalized": (36.68, 23.95), "normalized": (36.33, 23.89)},
}
PAPER_CLASSIC = {
    ("usps", "sqeuclidean"): {
        "k-NN": {"binary": (14.99, 12.34), "heat": (12.34, 5.49), "llr": (15.88, 13.63)},
        "b-matching": {"binary": (14.62, 11.71), "heat": (11.92, 5.21), "llr": (14.67, 12.19)},
    },
    ("text", "chi2"): {
        "k-NN": {"binary": (48.63, 43.33), "heat": (49.06, 41.51), "llr": (44.88, 37.52)},
        "b-matching": {"binary": (40.88, 26.19), "heat": (41.32, 23.85), "llr": (40.27, 24.92)},
    },
}
BUILDERS = {"k-NN": nd.knn_graph, "b-matching": nd.b_matching_graph}
#: The heat kernel's width, as a share of the mean edge length. At 1 it is nearly binary here.
#: Narrowing a heat kernel raises its weights to a power.
WIDTH = 1 / 3


def errors(W, y, splits, **rule):
    """Return the percentage of unlabelled points that are wrong or unreached, for each split."""
    found = []
    for labelled in splits:
        seeds = np.full(len(y), UNLABELLED)
        seeds[labelled] = y[labelled]
        classes = winners(Diffusion(W, seeds, "lgc", **rule).scores)
        found.append(100 * np.mean((classes != y)[seeds == UNLABELLED]))
    return np.array(found)


def best_cells(name, graphs, laplacian, paper):
    """Return our error, its setting and the paper's error, for each number of labels."""
    y, cells = (ssl_book(name)[1] > 0).astype(int), []
    for count, theirs in zip(LABELLED, paper, strict=True):
        splits = ssl_book_splits(name, count)
        tried = {
            f"{setting}, α {alpha}": errors(W, y, splits, alpha=alpha, laplacian=laplacian)
            for (setting, W), alpha in product(graphs.items(), ALPHAS)
        }
        setting, best = min(tried.items(), key=lambda item: item[1].mean())
        cells += [f"{best.mean():.2f} ± {best.std():.2f}", f"{theirs:.2f}", setting]
    return cells


def dissimilarities(name, metric):
    """Return the matrix of all pairs, which serves many graphs."""
    return Tabulated(make_metric(ssl_book(name)[0], metric)).table


def ddpg_rows(name, metric, *, half_h=False):
    X = ssl_book(name)[0]
    params = {"h": pdist(X).mean() / 2} if half_h else None
    title = f"DDPG, {metric}{' with h halved' * half_h}"
    path = nd.ddpg_path(X, LAMS, metric=metric, metric_params=params, n_neighbors=None)
    graphs = {f"λ\\* {G.graph['lam']:g}": weight_matrix(G) for G in path}
    return [
        [name.upper(), f"{title}, {laplacian}", *best_cells(name, graphs, laplacian, paper)]
        for laplacian, paper in PAPER_DDPG[name, metric].items()
    ]


def classic_rows(name, metric):
    D, rows = dissimilarities(name, metric), []
    for kind, papers in PAPER_CLASSIC[name, metric].items():
        for weighting, paper in papers.items():
            graphs = {}
            for degree in DEGREES:
                G = BUILDERS[kind](D, degree, metric="precomputed", weighting=weighting)
                W = weight_matrix(G)
                graphs[f"{kind[0]} {degree}"] = W.power(WIDTH**-2) if weighting == "heat" else W
            cells = best_cells(name, graphs, "normalized", paper)
            rows.append([name.upper(), f"{kind}, {weighting}", *cells])
    return rows


def run():
    jobs = [delayed(classic_rows)(*case) for case in PAPER_CLASSIC]
    jobs += [delayed(ddpg_rows)(*case) for case in PAPER_DDPG]
    jobs += [delayed(ddpg_rows)("usps", "gaussian", half_h=True)]
    rows = [row for rows in Parallel(-1)(jobs) for row in rows]
    header = ["data", "graph", "10 labels", "paper", "picked", "100 labels", "paper", "picked"]
    return table(header, sorted(rows, key=lambda row: row[0], reverse=True))
