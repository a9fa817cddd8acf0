"""Refinement by evidence.

python -m benchmarks.refinement [planted] [propagation] [references]
"""

import os
import sys
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn.metrics import normalized_mutual_info_score

import nx_ddpg as nd
from benchmarks import data
from benchmarks.attributed import accuracy, by_network, propagated

SEEDS = range(3)
#: The table "management" of the R package bibliometrixData, saved as CSV. It is optional.
MANAGEMENT = Path(os.environ.get("NX_DDPG_DATA", ""), "management.csv.gz")


@cache
def load(name):
    if name == "management":
        return nx.Graph(nd.read_network(MANAGEMENT)), "features"
    return data.network(name)[:2]


def plant(G, share, by_degree, seed):
    """Return G with this share of false links added, and those links."""
    rng, nodes, noisy, false = np.random.default_rng(seed), list(G), G.copy(), []
    degrees = np.array([G.degree(node) if by_degree else 1 for node in G])
    wanted = round(share * G.number_of_edges())
    for i, j in rng.choice(len(G), (3 * wanted, 2), p=degrees / degrees.sum()).tolist():
        if len(false) < wanted and i != j and not noisy.has_edge(nodes[i], nodes[j]):
            false.append((nodes[i], nodes[j]))
            noisy.add_edge(*false[-1])
    return noisy, false


def share_rejected(H, links):
    return 100 * np.mean([not H.has_edge(u, v) or H[u][v]["weight"] < 0.01 for u, v in links])


def planted():
    def row(name):
        (G, X), shares = load(name), []
        for seed in SEEDS:
            for by_degree in False, True:
                noisy, false = plant(G, 0.05, by_degree, seed)
                H = nd.refine_graph(noisy, X)
                shares.append([share_rejected(H, false), share_rejected(H, G.edges)])
        false, real = np.mean(shares, axis=0)
        return {"false rejected": false, "real rejected": real, "difference": false - real}

    return by_network(row, ("management",) * MANAGEMENT.exists() + data.NETWORKS)


def propagation():
    def row(name):
        G, X, y = data.network(name)
        before, after = propagated(G, y), propagated(H := nd.refine_graph(G, X), y)
        rejected = share_rejected(H, G.edges)
        return {"rejected": rejected, "links": before, "refined": after, "gain": after - before}

    return by_network(row)


def references():
    files = [data.fetch(f"m10-{name}.txt") for name in ("adjedges", "docs", "labels")]
    G = nd.read_network(*files, directed=True, missing="drop")
    y = np.unique([label for _, label in G.nodes(data="label")], return_inverse=True)[1]
    nodes, rows = list(G), []
    for name in None, "references":

        def classified(seeds, name=name):
            known = {nodes[row]: label for row, label in seeds.items()}
            return nd.classify_nodes(G, "features", known, references=name).labels.to_numpy()

        found = (nd.find_communities(G, "features", 10, references=name, seed=s) for s in SEEDS)
        nmi = 100 * np.mean([normalized_mutual_info_score(y, one.labels) for one in found])
        rows.append(f"references={name!r}: accuracy {accuracy(classified, y):.1f}, NMI {nmi:.1f}")
    return "\n".join(rows)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (planted, propagation, references)}
    for name in sys.argv[1:] or cases:
        print(cases[name](), end="\n\n", flush=True)
