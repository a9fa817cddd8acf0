"""Every function, estimator, verb and metric, on plain and awkward inputs of three sizes.

Each row runs in a process of its own, and each cell is one warm call. Memory is the peak that the
call adds. ``python -m benchmarks.breadth [PATTERN] [--sizes 100 3000]`` runs the rows that match.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import os
import pkgutil
import re
import tempfile
import threading
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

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
from benchmarks.inputs import mixture, surface, topics
from benchmarks.networks import planted_links
from nx_ddpg import cli, plotting
from nx_ddpg.io.export import write_graph
from nx_ddpg.projection._similarity_sums import COMPILED_POINTS

#: Seconds after which a measurement is given up.
PATIENCE = 40
#: A size at which a call loads its compiled kernels. Those of SLPP start at a larger one.
WARM_UP = 700


def points(kind, n, rng):
    """Return features that are not negative, so that every metric can take them, and classes."""
    if kind == "sparse":
        return topics(n)
    X, y = surface(n) if kind == "surface" else mixture(n, 5000 if kind == "wide" else 16)
    if kind == "codes":
        return (3 * X / X.std(axis=0)).clip(0, 4).round(), y
    X -= X.min()
    if kind == "duplicates":
        chosen = rng.zipf(1.1, n) % (n // 10)
        X, y = X[chosen], np.unique(y[chosen], return_inverse=True)[1]
    if kind == "components":
        X += 30 * rng.random((n // 12 + 1, 16))[np.arange(n) // 12]
    if kind == "hubs":
        X = X[0] + (X - X.mean(axis=0)) * (np.arange(n) >= 1)[:, None]
    return X, y.astype(int)


class Input:
    """Features, classes, links and files of one kind, each made when a case first asks for it."""

    def __init__(self, kind, n):
        self.kind, self.n, self.rng = kind, n, np.random.default_rng(7)
        self.X, self.y = points(kind, n, self.rng)
        self.metric = "cosine" if kind == "sparse" else "sqeuclidean"
        self.labels = dict(enumerate(self.y.tolist()))
        self.seeds = dict(enumerate(self.y[: max(10, n // 50)].tolist()))
        self.partial = np.where(np.arange(n) < len(self.seeds), self.y, -1)

    @cached_property
    def links(self):
        G = nx.empty_graph(self.n)
        if self.kind == "components":
            G.add_edges_from((i, j) for i in G for j in range(max(i - 3, i - i % 12), i))
        elif self.kind == "surface":
            G.add_edges_from(np.column_stack(kneighbors_graph(self.X, 5).nonzero()).tolist())
        else:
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
    def positions(self):
        return dict(enumerate(self.X[:, :2]))

    @cached_property
    def epsilon(self):
        return np.median(np.sort(cdist(self.X[:50], self.X, "sqeuclidean"))[:, 5])

    @cached_property
    def distances(self):
        D = kneighbors_graph(self.X, 10, mode="distance")
        return D.maximum(D.T)

    @cached_property
    def table(self):
        return pd.DataFrame(self.X).add_prefix("x").rename_axis("id")

    @cached_property
    def mixed(self):
        """The table, with gaps in a quarter of its columns and names in another quarter."""
        gaps = (self.rng.random(self.X.shape) < 0.1) & (np.arange(16) < 4)
        return self.table.mask(gaps).astype(dict.fromkeys(self.table.columns[-4:], str))

    def write(self, name):
        """Write a file of this name into the working folder."""
        match name.split("."):
            case "links", "txt":
                nx.write_edgelist(self.links, name, data=False)
            case "labels" | "seeds" as which, _:
                pd.Series(getattr(self, which), name="label").to_csv(name, index_label="id")
            case "features", "npz":
                sparse.save_npz(name, self.X)
            case "features", suffix:
                getattr(self.table, "to_" + suffix.replace("xlsx", "excel"))(name)
            case "texts", _:
                rows = np.split(self.X.indices, self.X.indptr[1:-1])
                texts = [" ".join(f"w{word}" for word in row) for row in rows]
                pd.Series(texts, name="text").to_csv(name, index_label="id")
            case "graph", "net":
                nx.write_pajek(self.graph, name)
            case "graph", "json":
                Path(name).write_text(json.dumps(nx.node_link_data(self.graph, edges="links")))
            case "graph", _:
                write_graph(self.graph, name)


class Case(NamedTuple):
    name: str
    #: The kinds of input, a row for each, and the attributes and files that the call takes of it.
    kinds: str
    needs: str
    call: Callable
    #: The name in `PEERS` of what users would call instead.
    peer: str = ""
    warm_up: int = WARM_UP


def search(d):
    return kneighbors_graph(d.X, 10, metric="cosine" if d.kind == "sparse" else "minkowski")


def saved(axes):
    np.ravel(axes)[0].figure.savefig(io.BytesIO())
    plt.close("all")


PEERS = {
    "scikit-learn's 10-NN graph": lambda d: nx.from_scipy_sparse_array(search(d)),
    "scikit-learn's radius graph": lambda d: nx.from_scipy_sparse_array(
        radius_neighbors_graph(d.X, d.epsilon**0.5)
    ),
    "SpectralEmbedding": lambda d: SpectralEmbedding(n_neighbors=10, eigen_solver="lobpcg").fit(
        d.X
    ),
    "LabelSpreading": lambda d: LabelSpreading("knn").fit(d.X, d.partial),
    "NetworkX's Louvain": lambda d: nx.community.louvain_communities(d.graph, seed=0),
    "NetworkX's writer": lambda d: nx.write_graphml(d.graph, "out.graphml"),
    "NetworkX's reader": lambda d: nx.read_graphml("graph.graphml"),
}
KNN, RADIUS, SPECTRAL, SPREADING, LOUVAIN, WRITER, READER = PEERS
#: Each metric's parameters, and its inputs for a search of all points and for given links.
METRICS = [
    ("euclidean", {}, "surface", ""),
    ("gaussian", {}, "dense", ""),
    ("manhattan", {}, "dense sparse", ""),
    ("minkowski", {"p": 3}, "dense sparse", ""),
    ("kernel", {"kernel": "poly"}, "dense", "dense"),
    ("correlation", {}, "dense sparse", ""),
    ("chi2", {}, "dense sparse", "sparse"),
    ("jaccard", {}, "codes sparse", ""),
    ("hamming", {}, "codes sparse", ""),
    ("geodesic", {}, "", "dense surface"),
]
VERBS = [
    "learn features.csv -o out.graphml",
    "refine links.txt --features features.csv -o out.graphml",
    "rewire links.txt --features features.csv -o out.graphml",
    "sg features.csv --max-neighbors 10 -o out.graphml",
    "propagate graph.graphml --labels seeds.csv -o out.csv",
    "classify links.txt --features features.csv --labels seeds.csv -o out.csv",
    "audit graph.graphml --labels labels.csv -o out.csv",
    "suggest-seeds graph.graphml --labels seeds.csv -n 20 -o out.csv",
    "suggest-links links.txt --features features.csv -o out.csv",
    "communities links.txt --features features.csv -o out.csv",
    "project features.csv -o out.csv",
    "plot graph.graphml -o out.png",
]


def case(function, kinds, *arguments, note="", peer="", **keywords):
    """Call a function with `Input`'s attributes for the arguments that are text."""

    def call(d):
        given = (getattr(d, value) if isinstance(value, str) else value for value in arguments)
        return function(*given, **keywords)

    needs = " ".join(value for value in arguments if isinstance(value, str))
    return Case(function.__name__ + (note and f", {note}"), kinds, needs, call, peer)


def graph_cases():
    kinds = "hubs components duplicates"
    yield case(nd.ddpg_graph, f"dense {kinds}", "X", peer=KNN)
    yield case(nd.ddpg_graph, "wide", "X")
    yield case(nd.ddpg_graph, "sparse", "X", note="cosine", peer=KNN, metric="cosine")
    yield case(nd.ddpg_graph, "surface", "X", note="degree", degree=6)
    yield case(nd.ddpg_path, "surface", "X", [0.1, 0.3, 1], n_neighbors=10)
    yield case(nd.ddpg_matrix, "dense", "distances", note="precomputed", metric="precomputed")
    yield case(nd.ddpg_matrix, "dense", "X", note="geodesic", metric="geodesic")
    yield case(nd.knn_graph, "dense duplicates", "X", peer=KNN)
    yield case(nd.knn_graph, "wide", "X")
    yield case(nd.knn_graph, "sparse", "X", note="cosine", peer=KNN, metric="cosine")
    for name, params, searched, linked in METRICS:
        given = {"note": name, "metric": name, "metric_params": params}
        yield case(nd.knn_graph, searched, "X", **given)
        yield case(nd.refine_graph, linked, "links", "X", **given)
    yield case(nd.knn_graph, "codes", "mixed", note="gower", metric="gower")
    function = {"note": "Python function", "metric": lambda x, y: np.abs(x - y).sum()}
    yield case(nd.knn_graph, "dense", "X", **function)
    yield case(nd.refine_graph, "dense", "links", "X", **function)
    yield case(nd.knn_graph, "dense sparse", "X", note="llr", weighting="llr")
    yield case(nd.epsilon_graph, "dense", "X", "epsilon", peer=RADIUS)
    yield case(nd.b_matching_graph, "dense", "X", 4)
    yield case(nd.sample_dependent_graph, "sparse", "X", max_neighbors=10)
    yield case(nd.refine_graph, f"sparse {kinds} wide", "links", "X")
    yield case(nd.rewire_graph, "sparse hubs", "links", "X")
    yield case(nd.rewire_graph, "hubs", "links", note="no features")
    yield case(nd.smooth_features, "sparse", "links", "X")


def analysis_cases():
    shapes = "hubs components surface"
    yield case(nd.explain_edges, "hubs", "links", "refined")
    yield case(nd.propagate_labels, shapes, "graph", "seeds")
    yield case(nd.classify_nodes, "sparse hubs surface", "links", "X", "seeds")
    yield case(nd.audit_labels, shapes, "graph", "labels")
    yield case(nd.suggest_seeds, shapes, "graph", "seeds", 20)
    yield case(nd.suggest_links, "sparse hubs", "links", "X")
    yield case(nd.find_communities, f"sparse {shapes}", "links", "X")
    yield case(nd.find_communities, "dense", "graph", note="no features", peer=LOUVAIN)
    yield case(nd.lpp, "sparse wide", "graph", "X")
    yield case(nd.slpp, "sparse", "X")._replace(warm_up=COMPILED_POINTS)
    yield case(nd.mpme_embedding, shapes, "graph")
    yield Case("SLPP", "dense", "", lambda d: nd.SLPP().fit_transform(d.X), "", COMPILED_POINTS)
    yield Case("LPP", "surface", "", lambda d: nd.LPP().fit_transform(d.X), SPECTRAL)
    yield Case("DDPGAffinity", "surface", "", lambda d: nd.DDPGAffinity().fit_transform(d.X), KNN)
    yield Case(
        "DDPGClassifier", "dense", "", lambda d: nd.DDPGClassifier().fit(d.X, d.partial), SPREADING
    )


def picture_cases():
    def drawn(draw, needs, call):
        return Case(draw.__name__, "dense", needs, lambda d: saved(call(draw, d)))

    def placed(draw, d, *others):
        return draw(d.links, *others, d.labels, positions=d.positions)

    yield case(plotting.layout, "hubs components surface", "graph")
    yield drawn(plotting.draw_graph, "links", placed)
    yield drawn(plotting.draw_refinement, "refined", lambda draw, d: placed(draw, d, d.refined))
    yield drawn(plotting.draw_adjacency, "graph", lambda draw, d: draw(d.graph))
    yield drawn(plotting.draw_projection, "table", lambda draw, d: draw(d.table, d.labels))
    yield drawn(plotting.draw_sparsity, "refined", lambda draw, d: draw([d.refined]))
    yield Case(
        "draw_map, write_map",
        "dense",
        "links",
        lambda d: plotting.write_map(placed(plotting.draw_map, d), "out.html"),
    )


def file_cases():
    def read(kinds, *files, **keywords):
        name = f"read_network, {files[-1]}"
        return Case(name, kinds, " ".join(files), lambda _: nd.read_network(*files, **keywords))

    def write(name):
        return Case(f"-o {name}", "dense", "graph", lambda d: write_graph(d.graph, name))

    def run(line):
        def call(_):
            with contextlib.redirect_stdout(io.StringIO()):
                cli.main(line.split(), standalone_mode=False)

        files = " ".join(re.findall(r"\w+\.\w+", line.partition(" -o ")[0]))
        warm_up = COMPILED_POINTS if line.startswith("project") else WARM_UP
        return Case(f"nx-ddpg {line.split()[0]}", "dense", files, call, warm_up=warm_up)

    out, given = "out.graphml", "graph.graphml"
    yield Case("write_graphml", "dense", "graph", lambda d: nd.write_graphml(d.graph, out), WRITER)
    yield Case("read_graphml", "dense", given, lambda _: nd.read_graphml(given), READER)
    yield from (write(f"out.{suffix}") for suffix in ["gexf", "gml", "csv"])
    yield from (
        read("dense", f"graph.{suffix}") for suffix in ["gexf", "gml", "net", "json", "mtx"]
    )
    yield from (read("dense", "links.txt", f"features.{end}") for end in ["csv", "parquet", "xlsx"])
    yield read("sparse", "links.txt", "features.npz")
    yield read("sparse", "links.txt", "texts.csv", text="text")
    yield from map(run, VERBS)


CASES = [*graph_cases(), *analysis_cases(), *picture_cases(), *file_cases()]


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


def measure(pipe, folder, task, needs, kind, sizes):
    """Send None as each call starts, and then what it took. A task is a case's number or a peer."""
    call = PEERS[task] if task in PEERS else CASES[task].call
    with contextlib.chdir(folder):
        for n in sizes:
            data = Input(kind, n)
            for name in needs.split():
                data.write(name) if "." in name else getattr(data, name)
            pipe.send(None)
            try:
                pipe.send(peak_added(lambda data=data: call(data)))
            except MemoryError:
                pipe.send("refused")


@cache
def isolated(task, needs, kind, warm_up, *sizes):
    """Return what `measure` finds for each size after warming up, until a call is too slow."""
    context = multiprocessing.get_context("forkserver")
    ours, theirs = context.Pipe()
    folder = tempfile.TemporaryDirectory()
    arguments = theirs, folder.name, task, needs, kind, (warm_up, *sizes)
    process = context.Process(target=measure, args=arguments)
    process.start()
    theirs.close()
    results = []
    try:
        for _ in range(1 + len(sizes)):
            ours.recv()
            results.append(ours.recv() if ours.poll(PATIENCE) else f"over {PATIENCE} s")
            if isinstance(results[-1], str) or (results[1:] and results[-1][0] > PATIENCE / 10):
                break
    except EOFError:
        results.append("failed")
    process.terminate()
    process.join()
    folder.cleanup()
    return [*(results[1:] or results), *["not run"] * len(sizes)][: len(sizes)]


def shown(result):
    return result if isinstance(result, str) else f"{result[0]:.2g} s, {result[1] / 2**20:.0f} MiB"


def row(position, kind, sizes, peers):
    name, _, needs, _, peer, warm_up = CASES[position]
    results = isolated(position, needs, kind, warm_up, *sizes)
    before, last = [None, *results][-2:]
    measured = isinstance(last, tuple)
    growth = f"{last[0] / before[0]:.0f}×" if measured and before else ""
    beside = ""
    if peers and peer and measured:
        beside = f"{peer}: {shown(*isolated(peer, needs, kind, WARM_UP, sizes[-1]))}"
    return [f"`{name}`", kind, *map(shown, results), growth, beside]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="matched against 'name / input'")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 3000, 30_000])
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    os.environ["MPLBACKEND"] = "agg"
    modules = [module.name for module in pkgutil.walk_packages(nd.__path__, "nx_ddpg.")]
    modules += ["matplotlib.pyplot", "sklearn.manifold", "sklearn.semi_supervised"]
    multiprocessing.set_forkserver_preload(modules)
    sizes = [f"{n:,} nodes" for n in arguments.sizes]
    print(table(["call", "input", *sizes, "last growth", "peer at the last size"], []))
    for position, (name, kinds, *_) in enumerate(CASES):
        for kind in kinds.split():
            if re.search(arguments.pattern, f"{name} / {kind}"):
                cells = row(position, kind, arguments.sizes, arguments.peers)
                print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
