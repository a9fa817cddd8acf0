"""Every function, estimator, verb and metric, on plain and awkward inputs of three sizes.

Each measurement is one warm call in a process of its own. Memory is the peak that the call adds.
``python -m benchmarks.breadth [PATTERN] [--sizes 100 3000]`` runs the cases that match.
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import re
import tempfile
import threading
from functools import cached_property

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import psutil
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.manifold import SpectralEmbedding
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph
from sklearn.semi_supervised import LabelSpreading

import nx_ddpg as nd
from benchmarks.harness import table, timed
from benchmarks.inputs import mixture, topics
from benchmarks.networks import planted_links
from nx_ddpg import cli, plotting

#: Seconds after which a measurement is given up.
PATIENCE = 40
#: The least size at which every compiled kernel is loaded.
WARM_UP = 700


class Input:
    """Features, classes and links of one kind, each made when a case first asks for it."""

    def __init__(self, kind, n):
        self.kind, self.n, self.rng = kind, n, np.random.default_rng(7)
        X, self.y = topics(n) if kind == "sparse" else mixture(n, 5000 if kind == "wide" else 16)
        if kind != "sparse":
            X -= X.min()  # Every metric can take it.
        if kind == "duplicates":
            chosen = self.rng.zipf(1.1, n) % (n // 10)
            X, self.y = X[chosen], np.unique(self.y[chosen], return_inverse=True)[1]
        if kind == "components":
            X += 30 * self.rng.random((n // 12 + 1, 16))[np.arange(n) // 12]
        if kind == "hubs":
            X = X[0] + (X - X.mean(axis=0)) * (np.arange(n) >= 1)[:, None]
        self.X, self.metric = X, "cosine" if kind == "sparse" else "sqeuclidean"
        self.seeds = dict(enumerate(self.y[: max(10, n // 50)].tolist()))
        self.partial = np.where(np.arange(n) < len(self.seeds), self.y, -1)

    @cached_property
    def links(self):
        if self.kind == "components":
            G = nx.empty_graph(self.n)
            G.add_edges_from((i, j) for i in G for j in range(max(i - 3, i - i % 12), i))
            return G
        G = planted_links(self.y, 6, 0.8, self.rng)
        if self.kind == "hubs":
            G.add_edges_from((hub, i) for hub in range(3) for i in range(3 + hub, self.n, 4))
        return G

    @cached_property
    def graph(self):
        G = self.links.copy()
        nx.set_edge_attributes(G, {edge: 1 - self.rng.random() for edge in G.edges}, "weight")
        return G

    @cached_property
    def refined(self):
        return nd.refine_graph(self.links, self.X, tol=0.5)

    @cached_property
    def epsilon(self):
        return np.median(np.sort(cdist(self.X[:50], self.X, "sqeuclidean"))[:, 5])

    @cached_property
    def distances(self):
        D = kneighbors_graph(self.X, 10, mode="distance")
        return D.maximum(D.T)

    @cached_property
    def files(self):
        """Write the files that the readers and verbs take into the working folder."""
        nx.write_edgelist(self.links, "links.txt", data=False)
        nd.write_graphml(self.graph, "graph.graphml")
        pd.Series(self.seeds, name="label").to_csv("labels.csv", index_label="id")
        if sparse.issparse(self.X):
            sparse.save_npz("features.npz", self.X)
            return "features.npz"
        pd.DataFrame(self.X).add_prefix("x").to_csv("features.csv", index_label="id")
        return "features.csv"


def search(d):
    return kneighbors_graph(d.X, 10, metric="cosine" if d.kind == "sparse" else "minkowski")


def verb(line):
    def run(d):
        with contextlib.redirect_stdout(io.StringIO()):
            cli.main(line.format(d.files, d.metric).split(), standalone_mode=False)

    return run


def saved(axes):
    np.ravel(axes)[0].figure.savefig(io.BytesIO())
    plt.close("all")


def manhattan(x, y):
    return np.abs(x - y).sum()


KNN = "10-NN search", search
KNN_GRAPH = "scikit-learn and NetworkX", lambda d: nx.from_scipy_sparse_array(search(d))
BOTH = "dense", "sparse"
ALL = (*BOTH, "hubs", "components", "duplicates", "wide")
DENSE = ("dense",)
METRICS = {
    "sqeuclidean": {},
    "euclidean": {},
    "minkowski": {"p": 1},
    "gaussian": {},
    "kernel": {"kernel": "rbf"},
    "cosine": {},
    "chi2": {},
    "geodesic": {},
    manhattan: {},
}


def cases():
    """Yield the name, the kinds of input, what to prepare, the call, and the peer if any."""
    yield "ddpg_graph", ALL, "", lambda d: nd.ddpg_graph(d.X, metric=d.metric), KNN
    yield "ddpg_graph, degree", DENSE, "", lambda d: nd.ddpg_graph(d.X, degree=15), None
    yield "ddpg_path", DENSE, "", lambda d: nd.ddpg_path(d.X, [0.1, 0.3, 1], n_neighbors=10), None
    for metric, params in METRICS.items():
        name = getattr(metric, "__name__", metric)
        given = {"metric": metric, "metric_params": params}
        yield f"ddpg_matrix, {name}", BOTH, "", lambda d, k=given: nd.ddpg_matrix(d.X, **k), None
        yield (
            f"refine_graph, {name}",
            BOTH,
            "links",
            lambda d, k=given: nd.refine_graph(d.links, d.X, **k),
            None,
        )
    yield (
        "ddpg_matrix, precomputed",
        DENSE,
        "distances",
        lambda d: nd.ddpg_matrix(d.distances, metric="precomputed"),
        None,
    )
    yield "refine_graph", ALL[2:], "links", lambda d: nd.refine_graph(d.links, d.X), None
    yield "rewire_graph", ALL, "links", lambda d: nd.rewire_graph(d.links, d.X), None
    yield "smooth_features", BOTH, "links", lambda d: nd.smooth_features(d.links, d.X), None
    yield (
        "explain_edges",
        ("dense", "hubs"),
        "refined",
        lambda d: nd.explain_edges(d.links, d.refined),
        None,
    )
    yield (
        "knn_graph",
        (*BOTH, "duplicates", "wide"),
        "",
        lambda d: nd.knn_graph(d.X, metric=d.metric),
        KNN_GRAPH,
    )
    yield "knn_graph, llr", BOTH, "", lambda d: nd.knn_graph(d.X, weighting="llr"), None
    yield (
        "epsilon_graph",
        DENSE,
        "epsilon",
        lambda d: nd.epsilon_graph(d.X, d.epsilon),
        (
            KNN_GRAPH[0],
            lambda d: nx.from_scipy_sparse_array(radius_neighbors_graph(d.X, d.epsilon**0.5)),
        ),
    )
    yield "b_matching_graph", DENSE, "", lambda d: nd.b_matching_graph(d.X, 4), None
    yield (
        "sample_dependent_graph",
        BOTH,
        "",
        lambda d: nd.sample_dependent_graph(d.X, max_neighbors=10),
        KNN_GRAPH,
    )
    yield (
        "propagate_labels",
        ("dense", "hubs", "components"),
        "graph",
        lambda d: nd.propagate_labels(d.graph, d.seeds),
        None,
    )
    yield "lpp", (*BOTH, "wide"), "graph", lambda d: nd.lpp(d.graph, d.X), None
    yield "slpp", (*BOTH, "duplicates"), "", lambda d: nd.slpp(d.X), None
    yield (
        "mpme_embedding",
        ("dense", "hubs", "components"),
        "graph",
        lambda d: nd.mpme_embedding(d.graph),
        None,
    )
    yield (
        "write_graphml",
        DENSE,
        "graph",
        lambda d: nd.write_graphml(d.graph, "out.graphml"),
        ("NetworkX", lambda d: nx.write_graphml(d.graph, "out.graphml")),
    )
    yield (
        "read_graphml",
        DENSE,
        "files",
        lambda d: nd.read_graphml("graph.graphml"),
        ("NetworkX", lambda d: nx.read_graphml("graph.graphml")),
    )
    yield "read_network", BOTH, "files", lambda d: nd.read_network("links.txt", d.files), None
    yield "draw_graph", DENSE, "graph", lambda d: saved(plotting.draw_graph(d.graph)), None
    yield "draw_adjacency", DENSE, "graph", lambda d: saved(plotting.draw_adjacency(d.graph)), None
    yield "SLPP", DENSE, "", lambda d: nd.SLPP().fit_transform(d.X), None
    yield (
        "LPP",
        DENSE,
        "",
        lambda d: nd.LPP().fit_transform(d.X),
        (
            "SpectralEmbedding",
            lambda d: SpectralEmbedding(n_neighbors=10, eigen_solver="lobpcg").fit(d.X),
        ),
    )
    yield "DDPGAffinity", DENSE, "", lambda d: nd.DDPGAffinity().fit_transform(d.X), KNN
    yield (
        "DDPGClassifier",
        BOTH,
        "",
        lambda d: nd.DDPGClassifier(metric=d.metric).fit(d.X, d.partial),
        ("LabelSpreading", lambda d: LabelSpreading("knn").fit(d.X, d.partial)),
    )
    for line in [
        "learn {} --metric {} -o out.graphml",
        "refine links.txt --features {} -o out.graphml",
        "rewire links.txt --features {} -o out.graphml",
        "sg {} --max-neighbors 10 -o out.graphml",
        "propagate graph.graphml --labels labels.csv -o out.csv",
        "project {} -o out.csv",
        "plot graph.graphml -o out.png",
    ]:
        yield f"nx-ddpg {line.split()[0]}", DENSE, "files", verb(line), None


def peak_added(call):
    """Return a call's seconds, and the most bytes that it added to the process."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds, _ = timed(call)
    done.set()
    return seconds, max(sizes) - sizes[0]


def measure(pipe, position, kind, n, peer):
    _, _, needs, call, beside = list(cases())[position]
    call = beside[1] if peer else call
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        try:
            for size in min(n, WARM_UP if "manhattan" not in str(call.__defaults__) else 100), n:
                data = Input(kind, size)
                getattr(data, needs or "X")
                pipe.send(None)
                result = peak_added(lambda data=data: call(data))
        except MemoryError:
            result = "refused"
    pipe.send(result)


def isolated(*arguments):
    """Return what `measure` finds in a new process, or that it took too long."""
    context = multiprocessing.get_context("forkserver")
    ours, theirs = context.Pipe()
    process = context.Process(target=measure, args=(theirs, *arguments))
    process.start()
    theirs.close()
    result, steps = None, 0
    try:
        while result is None:
            waiting = PATIENCE if steps == 2 else None
            result, steps = ours.recv() if ours.poll(waiting) else f"over {PATIENCE} s", steps + 1
    except EOFError:
        result = "failed"
    process.terminate()
    process.join()
    return result


def shown(result):
    return result if isinstance(result, str) else f"{result[0]:.2g} s, {result[1] / 2**20:.0f} MiB"


def row(position, name, kind, beside, sizes):
    results = []
    for n in sizes:
        hopeless = results and (isinstance(results[-1], str) or results[-1][0] > PATIENCE / 10)
        results.append("not run" if hopeless else isolated(position, kind, n, False))
    before, last = [None, *results][-2:]
    measured = isinstance(last, tuple)
    growth = f"{last[0] / before[0]:.0f}×" if measured and before else ""
    peer = ""
    if beside and measured:
        peer = f"{beside[0]}: {shown(isolated(position, kind, sizes[-1], True))}"
    return [f"`{name}`", kind, *map(shown, results), growth, peer]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="matched against 'name / input'")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 3000, 30_000])
    arguments = parser.parse_args()
    os.environ["MPLBACKEND"] = "agg"
    multiprocessing.set_forkserver_preload(
        ["numba", "matplotlib.pyplot", "sklearn.manifold", "pandas", "networkx"]
    )
    sizes = [f"{n:,} nodes" for n in arguments.sizes]
    print(table(["call", "input", *sizes, "last growth", "peer at the last size"], []))
    for position, (name, kinds, _, _, beside) in enumerate(cases()):
        for kind in kinds:
            if re.search(arguments.pattern, f"{name} / {kind}"):
                cells = row(position, name, kind, beside, arguments.sizes)
                print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
