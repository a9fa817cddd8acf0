"""The layout and the map: ``python -m benchmarks.pictures [quality] [growth] [browser]``."""

import os
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import psutil
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import nx_ddpg as nd
from benchmarks import data
from benchmarks.harness import in_fresh_process, run_cases
from nx_ddpg import plotting

SEEDS, STEPS = range(5), 4


def coordinates(positions):
    return np.array(list(positions.values()))


def movement(first, second):
    """Return the root mean square of how far nodes moved, as a share of the picture's spread."""
    a, b = coordinates(first), coordinates(second)
    return np.linalg.norm(a / np.linalg.norm(a) - b / np.linalg.norm(b))


def quality():
    for name in "MNIST", "digits", "COIL20", "USPS":
        X, y, _ = data.points(name)
        G = nd.ddpg_graph(X)
        layouts = (coordinates(plotting.layout(G, seed=seed)) for seed in SEEDS)
        found = [cross_val_score(KNeighborsClassifier(10), xy, y).mean() for xy in layouts]
        span = f"{np.mean(found):.3f} ({min(found):.3f} to {max(found):.3f})"
        yield f"{name}: 10-NN accuracy in the picture", span


def communities(n):
    """Return a graph with 5n links, 95% of them inside 20 classes, and the classes."""
    rng = np.random.default_rng(0)
    tails, heads = rng.integers(n, size=(2, 5 * n))
    heads = np.where(rng.random(5 * n) < 0.95, heads // 20 * 20 + tails % 20, heads)
    G = nx.empty_graph(n)
    G.add_edges_from(zip(tails.tolist(), heads.tolist(), strict=True))
    return G, np.arange(n) % 20


def cpu_seconds(n):
    G, y = communities(n)
    plotting.draw_map(nx.path_graph(2))  # So that imports are not counted.
    start = time.process_time()
    positions = plotting.layout(G)
    placed = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        plotting.write_map(plotting.draw_map(G, y, positions=positions), Path(folder, "map.html"))
    return placed - start, time.process_time() - placed


def growth():
    (small, _), (large, peak) = (in_fresh_process(cpu_seconds, n) for n in (20_000, 200_000))
    for name, first, second in zip(["`layout`", "the map's file"], small, large, strict=True):
        figures = f"{first:.1f} s and {second:.1f} s, {second / first:.1f} times"
        yield f"{name}: CPU time at 20,000 and 200,000 nodes", figures
    yield "peak memory of both at 200,000 nodes, with the graph", f"{peak / 2**30:.1f} GiB"


def until_idle():
    """Wait until the browser rests, and return the CPU time that its processes have used so far."""
    used = -1
    while (
        now := sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(True))
    ) > used + 0.01:
        used = now
        time.sleep(0.5)
    return now


def step_seconds(path):
    """Return the browser's CPU time to open any map, and its mean for a step of zoom and of pan."""
    from tests.plotting.browser import chromium

    # A page that asks for WebGL gets it from the processor.
    with chromium(["--disable-gpu", "--enable-unsafe-swiftshader"]) as running:
        page = running.new_page(viewport={"width": 1200, "height": 800})
        marks = [until_idle()]
        page.goto(Path(path).resolve().as_uri(), timeout=600_000)
        page.mouse.move(430, 420)
        marks.append(until_idle())
        for _ in range(STEPS):
            page.mouse.wheel(0, -100)
            until_idle()
        marks.append(until_idle())
        for step in range(STEPS):
            page.mouse.down()
            page.mouse.move(430 + 20 * (step + 1), 420)
            page.mouse.up()
            until_idle()
        marks.append(until_idle())
    return np.diff(marks) / [1, STEPS, STEPS]


def browser():
    """Time the map of M10, one of 100,000 nodes, and any other that NX_DDPG_MAP names."""
    M10 = data.m10_papers()
    maps = {
        "M10": (M10, nd.find_communities(M10, "features")),
        "100,000 nodes": communities(100_000),
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.html") for name in maps}
        for name, path in paths.items():
            plotting.write_map(plotting.draw_map(*maps[name]), path)
        if other := os.environ.get("NX_DDPG_MAP"):
            paths[other] = Path(other)
        for name, path in paths.items():
            seconds = "{:.2f}, {:.2f} and {:.2f} s".format(*step_seconds(path))
            yield f"{name}, {path.stat().st_size / 1e6:.1f} MB: open, zoom and pan", seconds


if __name__ == "__main__":
    run_cases(["measure", "result"], [quality, growth, browser])
