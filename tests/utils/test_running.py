"""Solves in the settings that programs run in: threads, forks, clusters, terminals, read-only."""

import io
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info

import nx_ddpg as nd

X = np.random.default_rng(0).normal(size=(1200, 12))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork or signals")


def solve(solver="exact", **keywords):
    return nd.ddpg_matrix(X, n_neighbors=8, solver=solver, **keywords)[0]


def python(code, **keywords):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords)


def output_of(code, **keywords):
    with python(code, **keywords) as process:
        return process.communicate()[0].strip()


def test_a_few_hundred_nodes_never_load_the_compiler():
    code = """
        import sys, networkx as nx, scipy.sparse, nx_ddpg as nd
        X = scipy.sparse.random_array((500, 60), density=0.2, rng=0)
        G = nx.gnm_random_graph(500, 2000, seed=0)
        for H in nd.ddpg_graph(X), nd.refine_graph(G, X), nd.rewire_graph(G, X):
            nd.propagate_labels(H, {0: "a", 1: "b"})
        print("numba" in sys.modules)
    """
    assert output_of(code) == "False"


def test_a_few_thousand_papers_are_refined_and_mapped_without_the_compiler():
    code = """
        import sys, networkx as nx, scipy.sparse, nx_ddpg as nd
        X = scipy.sparse.random_array((3000, 5000), density=0.01, rng=0)
        G = nx.barabasi_albert_graph(3000, 3, seed=0)
        H = nd.refine_graph(G, X)
        nd.plotting.draw_map(H, nd.find_communities(G, X), before=G).to_html()
        print("numba" in sys.modules)
    """
    assert output_of(code) == "False"


def test_a_compile_cache_that_cannot_be_written_is_no_error(tmp_path):
    package = tmp_path / "nx_ddpg"
    shutil.copytree(Path(nd.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    blocked = package / "_metrics" / "__pycache__"
    blocked.touch()  # A file in a folder's place stops even root.
    caches = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = """
        import numpy as np, scipy.sparse
        from nx_ddpg._metrics.sparse_dots import paired_dots
        print(paired_dots(scipy.sparse.csr_array([[2.0], [3.0]]), np.array([0]), np.array([1])))
    """
    assert output_of(code, cwd=tmp_path, env=os.environ | caches) == "[6.]"


def test_threads_agree_and_leave_blas_as_it_was():
    expected, before = solve(), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(solve, ["exact"] * 4))
    assert max(abs(W - expected).max() for W in results) < 1e-8
    assert threadpool_info() == before


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_after_a_solve_can_solve():
    expected = solve("sampled")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(solve, ["sampled"]).get(60) != expected).nnz == 0


@posix_only
@pytest.mark.parametrize("solver", ["exact", "sampled"])
def test_ctrl_c_stops_a_solve(solver):
    code = f"""
        import signal, numpy as np, nx_ddpg as nd
        from nx_ddpg._solver import given_pairs
        from nx_ddpg._solver import monitor
        signal.signal(signal.SIGINT, signal.default_int_handler)
        monitor.Monitor.reached = lambda *_: print("solving", flush=True)  # It never converges.
        X = np.random.default_rng(0).normal(size=(2500, 20))
        try:
            nd.ddpg_matrix(X, n_neighbors=10, solver="{solver}", max_iter=10**9)
        except KeyboardInterrupt:
            print("stopped")
    """
    with python(code) as process:
        assert process.stdout.readline() == "solving\n"
        process.send_signal(signal.SIGINT)
        try:
            assert process.communicate(timeout=60)[0].endswith("stopped\n")
        finally:
            process.kill()


def watch_progress(monkeypatch, *, terminal):
    """Return a stand-in for standard error, on which bars appear at once."""
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr("nx_ddpg._utils.notices.PROGRESS_DELAY", 0)
    return stderr


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(terminal, monkeypatch):
    stderr = watch_progress(monkeypatch, terminal=terminal)
    solve()
    assert ("Solving" in stderr.getvalue()) == terminal


def test_a_dask_cluster_gives_the_same_graph_though_a_worker_dies(monkeypatch):
    from dask.distributed import Client, LocalCluster, WorkerPlugin

    class DieAtWork(WorkerPlugin):
        def __init__(self, victim):
            self.victim, self.started = victim, 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            if os.getpid() == self.victim and self.started == 8:
                os._exit(1)

    def solve_all():
        components = X[:, :3] + 50 * (np.arange(len(X)) % 4)[:, None]
        return [
            solve("sampled"),
            nd.ddpg_matrix(components, n_neighbors=8)[0],
            nd.ddpg_matrix(X[:700, :3], n_neighbors=None)[0],
        ]

    monkeypatch.setattr("nx_ddpg._solver.engines.components.BRANCH_FLOPS", 1)
    expected = solve_all()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        client.register_plugin(DieAtWork(victim))
        with joblib.parallel_config(backend="dask"):
            results = solve_all()
        assert victim not in client.run(os.getpid).values()
    assert max(abs(W - local).max() for W, local in zip(results, expected, strict=True)) < 1e-8


def test_compiling_is_announced_once_by_the_command_and_not_by_a_script(tmp_path):
    sparse.save_npz(tmp_path / "X.npz", sparse.random_array((700, 90), density=0.05, rng=0))

    def notices(cache, *arguments):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        options = {"env": environment, "check": True, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], **options).stderr.count("Compiling")

    verb = "-m", "nx_ddpg", "sg", tmp_path / "X.npz", "--max-neighbors", "3"
    assert [notices("command", *verb) for _ in range(2)] == [1, 0]
    script = "import nx_ddpg, scipy; nx_ddpg.knn_graph(scipy.sparse.eye_array(700), 1)"
    assert notices("script", "-c", script) == 0
    assert list((tmp_path / "script").rglob("*.nbi"))
    assert notices("notebook", "-c", "import sys; sys.modules['ipykernel'] = sys;" + script) == 1


def test_a_long_search_and_a_layout_show_progress(monkeypatch):
    stderr = watch_progress(monkeypatch, terminal=True)
    nd.plotting.layout(nd.knn_graph(np.random.default_rng(0).random((5000, 2)), 3))
    assert "Finding neighbours" in stderr.getvalue()
    assert "Laying out" in stderr.getvalue()
