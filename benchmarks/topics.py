"""Topics, from an export to a map.

python -m benchmarks.topics m10              Agreement with the fields, and regions on the map.
python -m benchmarks.topics names FILE ...   Our names beside class-based TF-IDF's.
python -m benchmarks.topics updates FILE ... What stays after 5% more papers, there and in M10.
python -m benchmarks.topics speed FILE ...   The command beside TF-IDF, UMAP and HDBSCAN.
python -m benchmarks.topics picture FILE     The manual's picture of the map.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from PIL import Image
from scipy.spatial import KDTree
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_mutual_info_score

import nx_ddpg as nd
from benchmarks import data
from benchmarks.answers import SEEDS, igraph_leiden, nmi
from benchmarks.harness import best_time, table
from benchmarks.pictures import coordinates, movement

#: The peer gets the texts ready, and neither names nor draws its topics.
PEER = """
import sys, umap
from sklearn.cluster import HDBSCAN
from sklearn.feature_extraction.text import TfidfVectorizer
X = TfidfVectorizer(stop_words="english").fit_transform(open(sys.argv[1], encoding="utf-8"))
HDBSCAN(min_cluster_size=10, copy=True).fit(umap.UMAP(metric="cosine").fit_transform(X))
"""


def texts_of(G):
    parts = (
        [d.get("title", ""), d.get("abstract", ""), *d.get("keywords", ())]
        for d in G.nodes.values()
    )
    return [" ".join(" ".join(part).split()) for part in parts]


def m10():
    G = data.m10_papers()
    y, xy = [label for _, label in G.nodes(data="label")], coordinates(nd.plotting.layout(G))
    near = KDTree(xy).query(xy, 11)[1][:, 1:]
    methods = {
        "igraph's Leiden": lambda seed: igraph_leiden(nx.convert_node_labels_to_integers(G), seed),
        "ours": lambda seed: nd.find_communities(G, "features", seed=seed).labels,
        "ours, ten": lambda seed: nd.find_communities(G, "features", 10, seed=seed).labels,
    }
    rows = []
    for name, method in methods.items():
        found = [np.array(method(seed)) for seed in SEEDS]
        adjusted = 100 * adjusted_mutual_info_score(y, found[0])
        alike = 100 * np.mean([labels[near] == labels[:, None] for labels in found])
        rows.append(
            [name, len(set(found[0])), *(f"{v:.1f}" for v in (nmi(y, found), adjusted, alike))]
        )
    print(table(["method", "communities", "NMI", "AMI", "near dots alike, %"], rows))


def names(*paths):
    for path in paths:
        G, words = nd.read_network(path), CountVectorizer(stop_words="english")
        found, X = nd.find_communities(G, "features"), words.fit_transform(texts_of(G))
        counts = np.array(
            [X[(found.labels == k).to_numpy()].sum(axis=0).A1 for k in found.summary.index]
        )
        scores = counts * np.log(1 + counts.sum(axis=1).mean() / counts.sum(axis=0).clip(1))
        theirs = map(", ".join, words.get_feature_names_out()[np.argsort(-scores)[:, :3]])
        rows = zip(found.summary["size"], found.summary["name"], theirs, strict=True)
        print(table([Path(path).name, "ours", "c-TF-IDF"], rows))


def updates(*paths):
    rows = []
    for name, G in {
        "M10": data.m10_papers(),
        **{Path(p).name: nd.read_network(p) for p in paths},
    }.items():
        kept, moved = [], []
        for seed in SEEDS:
            H = G.copy()
            H.remove_nodes_from(np.random.default_rng(seed).permutation(np.array(G, object))[::21])
            earlier, places = nd.find_communities(H, "features"), nd.plotting.layout(H)
            labels = nd.find_communities(G, "features", start=earlier).labels
            kept.append(100 * np.mean(labels[earlier.labels.index] == earlier.labels))
            now = nd.plotting.layout(G, start=places)
            moved.append(movement(places, {node: now[node] for node in H}))
        rows.append([name, f"{np.mean(kept):.1f} ({min(kept):.1f})", f"{np.mean(moved):.2f}"])
    print(table(["papers", "% that keep their topic (least)", "movement"], rows))


def speed(*paths):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        texts, page = Path(folder, "texts.txt"), Path(folder, "map.html")
        for path in paths:
            texts.write_text("\n".join(texts_of(nd.read_network(path))), "utf-8")
            ours, peer = (
                best_time(
                    lambda c=c: subprocess.run(
                        [sys.executable, *c], check=True, capture_output=True
                    ),
                    2,
                )
                for c in (["-m", "nx_ddpg", "communities", path, "-o", page], ["-c", PEER, texts])
            )
            rows.append([Path(path).name, f"{ours:.1f}", f"{peer:.1f}", f"{peer / ours:.1f}"])
    print(table(["export", "ours, s", "peer, s", "ratio"], rows))


def picture(path):
    from tests.plotting.browser import MapPage, chromium

    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = Path(folder, "map.html")
        subprocess.run(
            [sys.executable, "-m", "nx_ddpg", "communities", path, "-o", page], check=True
        )
        screen = MapPage(browser, page, 1300, 700).page.screenshot()
    image = Image.open(io.BytesIO(screen)).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    image.save(Path(__file__).parents[1] / "docs" / "images" / "map.png", optimize=True)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (m10, names, updates, speed, picture)}
    cases[sys.argv[1]](*sys.argv[2:])
