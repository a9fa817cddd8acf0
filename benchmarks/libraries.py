"""Our own plumbing beside the library that could replace it, in seconds of process CPU time.

Name the cases to run, or nothing for all. PyAMG and CVXOPT come with the extra ``bench``.
"""

import gc
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, splu
from sklearn.neighbors import kneighbors_graph

import nx_ddpg as nd
from benchmarks.files import random_graph
from benchmarks.harness import run_cases
from nx_ddpg._utils.arrays import Pairs
from nx_ddpg.projection import _spectrum as spectrum

#: PyAMG is stopped once it has taken this many times as long as ours.
PATIENCE = 10


def cpu_time(call, repeats=2):
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def compare(job, ours, library, theirs, repeats=2):
    mine, peer = cpu_time(ours, repeats), cpu_time(theirs, repeats)
    return job, f"{mine:.3f}", library, f"{peer:.3f}", f"{peer / mine:.1f}"


def knn(n, dimensions):
    W = kneighbors_graph(np.random.default_rng(0).random((n, dimensions)), 8)
    return sparse.csr_array(W.maximum(W.T))


def scale_free(n):
    return nx.to_scipy_sparse_array(nx.barabasi_albert_graph(n, 3, seed=0), dtype=float)


def wide_weights(n):
    W = sparse.triu(knn(n, 2), format="csr")
    W.data = 10 ** np.random.default_rng(0).uniform(-6, 0, W.nnz)
    return W + W.T


def multigrid():
    """Two eigenvectors by the same LOBPCG, with each preconditioner."""
    import pyamg

    def preconditioner(solver, deadline, laplacian, *_):
        A = sparse.csr_array(laplacian + spectrum.ROUND_OFF * sparse.eye_array(laplacian.shape[0]))
        A.indices, A.indptr = A.indices.astype(np.int32), A.indptr.astype(np.int32)
        cycle = solver(A).aspreconditioner()

        def apply(b):
            if time.process_time() > deadline:
                raise TimeoutError
            return cycle @ b

        return apply

    solvers = {
        "smoothed aggregation": pyamg.smoothed_aggregation_solver,
        "smoothed aggregation, θ = 0.1": partial(
            pyamg.smoothed_aggregation_solver, strength=("symmetric", {"theta": 0.1})
        ),
        "Ruge-Stüben": pyamg.ruge_stuben_solver,
    }
    graphs = {
        "surface, 100,000 nodes": partial(knn, 100_000, 2),
        "20 dimensions, 10,000 nodes": partial(knn, 10_000, 20),
        "scale-free, 10,000 nodes": partial(scale_free, 10_000),
        "weights over 6 magnitudes, 100,000 nodes": partial(wide_weights, 100_000),
    }
    for job, make in graphs.items():
        solve = partial(spectrum.lowest_eigenpairs, make(), 2)
        mine = cpu_time(solve, 1)
        for name, solver in solvers.items():
            theirs = partial(preconditioner, solver, time.process_time() + PATIENCE * mine)
            try:
                with mock.patch.object(spectrum, "_Multigrid", theirs):
                    peer = cpu_time(solve, 1)
                result = f"{peer:.3f}", f"{peer / mine:.1f}"
            except TimeoutError:
                result = "stopped", f"over {PATIENCE}"
            yield job, f"{mine:.3f}", f"PyAMG, {name}", *result


def thresholded_product():
    from nx_ddpg.projection import _similarity_sums as similarity_sums
    from nx_ddpg.projection import _thresholded as thresholded

    for width in 16, 64, 256:
        project = partial(nd.slpp, np.random.default_rng(0).standard_normal((6000, width)))

        def with_numpy(project=project):
            with mock.patch.object(
                thresholded, "thresholded_product", similarity_sums._masked_product
            ):
                project()

        yield compare(f"`slpp`, 6,000 × {width}", project, "NumPy", with_numpy)


def sparse_dots():
    from nx_ddpg._metrics.sparse_dots import dense_product, paired_dots

    X = sparse.random_array((10_000, 5000), density=0.01, format="csr", rng=0)
    i, j = np.arange(10_000).repeat(30), np.random.default_rng(0).integers(10_000, size=300_000)
    A, B = X[:1000], X.T.tocsr()
    yield compare(
        "dots of pairs", lambda: paired_dots(X, i, j), "SciPy", lambda: (X[i] * X[j]).sum(axis=1)
    )
    yield compare("block of dots", lambda: dense_product(A, B), "SciPy", lambda: (A @ B).toarray())


def conjugate_gradients():
    from nx_ddpg.labels._conjugate_gradients import PANEL, TOLERANCE, System, solve_panel

    W = knn(50_000, 3)
    diagonal, sources = W.sum(axis=1) / 0.99, np.eye(W.shape[0], PANEL)
    A, jacobi = sparse.diags_array(diagonal) - W, sparse.diags_array(1 / diagonal)
    triangles = sparse.tril(W, format="csr"), sparse.triu(W, format="csr")
    floors = np.full(len(diagonal), 1 / diagonal.sum())
    yield compare(
        "conjugate gradients, 50,000 nodes",
        lambda: solve_panel(System.of(*triangles, diagonal, floors), sources),
        "SciPy",
        lambda: [cg(A, b, rtol=TOLERANCE, M=jacobi) for b in sources.T],
    )


def cholesky():
    """Ours factorises and inverts on the factor's pattern. The libraries only factorise."""
    from cvxopt import cholmod, matrix, spmatrix

    from nx_ddpg._solver.cholesky.counts import eliminate
    from nx_ddpg._solver.engines.sparse import SparseEngine

    W = knn(20_000, 3)
    n, upper = W.shape[0], sparse.triu(W, format="coo")
    pairs = Pairs(*(ends.astype(np.intp) for ends in upper.coords))
    tree = eliminate(pairs, n)
    ours = partial(SparseEngine(pairs, tree).resistances, upper.data)
    A = (sparse.diags_array(1 + W.sum(axis=1)) - W)[tree.order][:, tree.order].tocoo()
    job = "Cholesky, 20,000 nodes"
    lu = partial(splu, A.tocsc(), "NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    yield compare(job, ours, "SciPy's SuperLU", lu)
    B = spmatrix(A.data.tolist(), A.row.tolist(), A.col.tolist())
    factor = cholmod.symbolic(B, p=matrix(range(n)))
    yield compare(job, ours, "CHOLMOD", partial(cholmod.numeric, B, factor))


def bulk_edges():
    from nx_ddpg._data.bulk import add_edges

    n, m = 50_000, 500_000
    ends, records = np.random.default_rng(0).integers(n, size=(m, 2)), [{"weight": 1.0}] * m
    yield compare(
        "adding 500,000 edges",
        lambda: add_edges(nx.empty_graph(n), ends, [data.copy() for data in records]),
        "NetworkX",
        lambda: nx.empty_graph(n).add_edges_from(zip(*ends.T.tolist(), records, strict=True)),
    )


def files():
    from nx_ddpg.io.export import write_graph

    G = random_graph(50_000)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in "graphml", "gexf", "gml":
            path = Path(folder, f"graph.{suffix}")
            for verb, ours, arguments in (
                ("write", write_graph, (G, path)),
                ("read", nd.read_network, (path,)),
            ):
                theirs = partial(getattr(nx, f"{verb}_{suffix}"), *arguments)
                yield compare(f"{verb} {suffix}", partial(ours, *arguments), "NetworkX", theirs, 1)
        nx.write_weighted_edgelist(G, path := Path(folder, "links.txt"))
        theirs = partial(nx.read_weighted_edgelist, path, nodetype=int)
        yield compare("read an edge list", partial(nd.read_network, path), "NetworkX", theirs)


if __name__ == "__main__":
    run_cases(
        ["job", "ours", "library", "its time", "ratio"],
        [
            *(multigrid, thresholded_product, sparse_dots, conjugate_gradients, cholesky),
            *(bulk_edges, files),
        ],
    )
