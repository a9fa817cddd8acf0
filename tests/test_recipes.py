"""Each recipe in the manual runs, and gives what it should. They need the extra ``recipes``."""

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from tests.test_docs import EXAMPLE, RECIPES


def run(title, module):
    """Run the page's first lines and one section, and return their variables."""
    pytest.importorskip(module)
    start, *sections = RECIPES.read_text("utf-8").split("\n## ")
    (section,) = (text for text in sections if text.startswith(title))
    found = {}
    for _, code in EXAMPLE.findall(start + section):
        exec(code, found)
    return found


def separation(embedding, y):
    return cross_val_score(KNeighborsClassifier(), embedding, y).mean()


def test_umap():
    found = run("UMAP", "umap")
    assert found["embedding"].shape == (1797, 2)
    assert separation(found["embedding"], found["y"]) > 0.95


def test_scanpy():
    found = run("scanpy", "scanpy")
    assert separation(found["adata"].obsm["X_umap"], found["y"]) > 0.95
    assert adjusted_rand_score(found["y"], found["adata"].obs["leiden"]) > 0.5
    assert found["adata"].uns["paga"]["connectivities"].nnz
    time = found["adata"].obs["dpt_pseudotime"].to_numpy()
    assert time[found["y"] == 0].mean() < time[found["y"] != 0].mean() < np.inf


def test_pytorch_geometric():
    found = run("PyTorch Geometric", "torch_geometric")
    data, W = found["data"], found["W"]
    assert data.is_undirected()
    assert (data.num_edges, found["hidden"].shape) == (W.nnz, (1797, 16))
    np.testing.assert_allclose(data.edge_weight, W[tuple(data.edge_index.numpy())], rtol=1e-6)


def test_igraph():
    found = run("igraph", "igraph")
    expected = nx.single_source_dijkstra_path_length(found["G"], 0, weight="distance")
    assert found["lengths"] == pytest.approx([expected[node] for node in found["G"]])
    assert adjusted_rand_score(found["y"], found["communities"].membership) > 0.5
