"""The exact solver beside the paper's method and a k-NN search: whole calls, warm.

The paper's method takes minutes on USPS. Name cases on the command line to run only those.
"""

import subprocess
import sys
from functools import partial

from sklearn.neighbors import NearestNeighbors

import nx_ddpg as nd
from benchmarks.data import network, ssl_book
from benchmarks.harness import GIB, best_time, in_fresh_process, run_cases, timed
from benchmarks.paper_method import paper_graph


def beside_the_paper(name, ours, theirs):
    seconds, (paper_seconds, P), G = best_time(ours), timed(theirs), ours()
    assert abs(P.graph["objective"] / G.graph["objective"] - 1) < 1e-5
    return [
        name,
        f"{seconds:.3f} s, {G.graph['evaluations']} evaluations",
        f"the paper's method: {paper_seconds:.1f} s, {P.graph['evaluations']:,} evaluations",
        f"{paper_seconds / seconds:,.0f} times faster",
    ]


def wiki():
    G, X, _ = nd.datasets.load_wiki(return_X_y=True)
    yield beside_the_paper(
        'Wiki, `refine_graph(metric="cosine", lam=1, keep_connected=False)`',
        lambda: nd.refine_graph(G, X, metric="cosine", lam=1, keep_connected=False),
        lambda: paper_graph(X, "cosine", 1, G),
    )


def usps():
    X, _ = ssl_book("usps")
    yield beside_the_paper(
        "USPS, all pairs, `lam=1`",
        lambda: nd.ddpg_graph(X, lam=1, n_neighbors=None),
        lambda: paper_graph(X, "sqeuclidean", 1),
    )


def time_letter(n, keywords):
    X = nd.datasets.load_letter()[0][:n]
    evaluations = nd.ddpg_graph(X, **keywords).graph["evaluations"]
    return best_time(lambda: nd.ddpg_graph(X, **keywords), 2), evaluations


def brute_force_seconds(X, repeats=3):
    search = NearestNeighbors(n_neighbors=10, algorithm="brute")
    return best_time(lambda: search.fit(X).kneighbors(), repeats)


def letter():
    for n, k, lam in (20_000, 10, 0.1), (20_000, 10, 1e-3), (10_000, None, "auto"):
        keywords = {"n_neighbors": k, "lam": lam}
        (seconds, evaluations), peak = in_fresh_process(time_letter, n, keywords)
        search = brute_force_seconds(nd.datasets.load_letter()[0][:n])
        yield [
            f"Letter, {n:,} points, `n_neighbors={k}, lam={lam!r}`",
            f"{seconds:.2f} s, {evaluations} evaluations, {peak / GIB:.2f} GiB",
            f"scikit-learn's brute-force 10-NN search: {search:.2f} s",
            f"{seconds / search:.1f} times as long",
        ]


def facebook():
    G, X, _ = network("Facebook")
    refine, rewire = (best_time(partial(f, G, X), 2) for f in (nd.refine_graph, nd.rewire_graph))
    beside = f"`rewire_graph`: {rewire:.1f} s"
    yield [
        "Facebook, `refine_graph`",
        f"{refine:.1f} s",
        beside,
        f"{refine / rewire:.2f} times as long",
    ]


def python_seconds(code):
    return best_time(lambda: subprocess.run([sys.executable, "-c", code], check=True))


def imports():
    base = python_seconds("import networkx, numpy, scipy.sparse")
    for code in "import nx_ddpg", "from nx_ddpg import ddpg_graph":
        seconds = python_seconds(code)
        beside = f"importing networkx, numpy and scipy.sparse: {base:.2f} s"
        yield [f"`{code}`", f"{seconds:.2f} s", beside, f"{seconds / base:.2f} times as long"]


def compilation():
    code = """if 1:
        import os, tempfile
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            import numpy as np, nx_ddpg as nd
            from benchmarks.harness import timed
            X = np.random.default_rng(0).normal(size=(1000, 3))
            print(timed(lambda: nd.ddpg_graph(X))[0], timed(lambda: nd.ddpg_graph(X))[0])
    """
    first, second = map(float, subprocess.check_output([sys.executable, "-c", code]).split())
    name = "First call ever, compiling the sparse engine"
    yield [name, f"{first:.1f} s", f"the second call: {second:.2f} s", ""]


if __name__ == "__main__":
    cases = [wiki, usps, letter, facebook, imports, compilation]
    run_cases(["case", "nx_ddpg", "beside", "ratio"], cases)
