"""Public data sets, downloaded once and checked against pinned checksums.

The files lie directly in the folder that the environment variable ``NX_DDPG_DATA`` names, or else
in the user's cache folder. A folder that already holds them is only read, so it works offline.
"""

import os
from pathlib import Path
from typing import TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
import pooch
from scipy import io, sparse

from nx_ddpg._utils.arrays import Floats
from nx_ddpg.io.formats.matrices import labelled_nodes

__all__ = ["load_citeseer", "load_cora", "load_letter", "load_wiki"]

#: A graph, or with ``return_X_y`` the graph, its features and its labels.
Network: TypeAlias = nx.DiGraph | tuple[nx.DiGraph, sparse.csr_array, np.ndarray]

_GITHUB = "https://raw.githubusercontent.com"
_AGC = f"{_GITHUB}/karenlatong/AGC-master/7425be3b6b9cc2b0adaf65b184f3cbb9beb1af7b"
_TADW = f"{_GITHUB}/albertyang33/TADW/fa0abeb59a7bae15f502773215f2faa3b56524d2"
_GNN = f"{_GITHUB}/shchur/gnn-benchmark/1e72912a0810cdf27ae54fd589a3b43358a2b161"
_UCI = f"{_GITHUB}/davidgasquez/letter-recognition/fe3c4830d0003e53340bbf40a57c3573e021df64"
#: Each file's address and SHA-256 checksum.
_SOURCES = {
    "wiki.mat": (
        f"{_AGC}/wiki.mat",
        "1b59b0b19cbf398bbc5c1c940f3c262300bcd56dae04890094666f9d220533b3",
    ),
    "wiki-graph.txt": (
        f"{_TADW}/wiki/graph.txt",
        "3cdeb169eebca7bc59393da5b3aa030a3ccb7447379d10897df39fed7dde603a",
    ),
    "cora.npz": (
        f"{_GNN}/data/npz/cora.npz",
        "068e22d90c3849b4057dfb05851741428992af058efcd4e7ebb4186f3d581de2",
    ),
    "citeseer.npz": (
        f"{_GNN}/data/npz/citeseer.npz",
        "280278b21b434c047922e8389518861416fb3ad39389c27865ff0e6bbb0aaab7",
    ),
    "letter-recognition.data": (
        f"{_UCI}/letter-recognition.data",
        "9b63b12c9425f919cf32a4de0ffbbef25960ddeced6a0c15fc8cf2dbb530b403",
    ),
}


def load_wiki(*, return_X_y: bool = False) -> Network:
    """Load Wiki: 2,405 web pages in 17 classes, their hyperlinks, and TF-IDF of 4,973 words.

    The network is from Sen et al. (2008) and its features from Yang et al. (2015).

    Parameters
    ----------
    return_X_y : bool
        Also return the whole feature matrix and the labels.

    Returns
    -------
    G : nx.DiGraph
        Nodes ``0 .. n-1`` with the attributes ``"features"`` (a sparse row) and ``"label"``, and
        the links as published, self-links included.
    X : csr_array
        With ``return_X_y``: row ``r`` holds the features of node ``r``.
    y : ndarray
        With ``return_X_y``: the labels, in the same order.

    Raises
    ------
    OSError
        If a file is not in the cache folder and cannot be downloaded.
    ValueError
        If a download does not match its checksum.

    Examples
    --------
    >>> G, X, y = load_wiki(return_X_y=True)  # doctest: +SKIP
    >>> X.shape  # doctest: +SKIP
    (2405, 4973)
    """
    contents = io.loadmat(_fetch("wiki.mat"), variable_names=["fea", "gnd"], spmatrix=False)
    links = np.loadtxt(_fetch("wiki-graph.txt"), dtype=int)
    X, y = sparse.csr_array(contents["fea"]), contents["gnd"].ravel().astype(int)
    G = _network("wiki", links, X, y)
    return (G, X, y) if return_X_y else G


def load_cora(*, return_X_y: bool = False) -> Network:
    """Load Cora: 2,708 papers in 7 named classes, their citations, and 1,433 words (0 or 1).

    The data is from Sen et al. (2008). Arguments, results and errors are those of
    :func:`load_wiki`, and each node also has its published ``"paper_id"``.
    """
    return _citations("cora", return_X_y)


def load_citeseer(*, return_X_y: bool = False) -> Network:
    """Load Citeseer: 3,312 papers in 6 named classes, their citations, and 3,703 words (0 or 1).

    The data is from Sen et al. (2008). Arguments, results and errors are those of
    :func:`load_wiki`, and each node also has its published ``"paper_id"``.
    """
    return _citations("citeseer", return_X_y)


def load_letter() -> tuple[Floats, np.ndarray]:
    """Load UCI Letter (Frey and Slate, 1991): 20,000 glyphs, each with 16 measurements.

    Returns
    -------
    X : ndarray of shape (20000, 16)
    y : ndarray of shape (20000,)
        The capital letter that each glyph shows.

    Raises
    ------
    OSError, ValueError
        As :func:`load_wiki` does.
    """
    table = pd.read_csv(_fetch("letter-recognition.data"))
    letters = table.pop("Letter").to_numpy(dtype=str)
    return np.ascontiguousarray(table, dtype=np.float64), letters


def _citations(name: str, return_X_y: bool) -> Network:
    with np.load(_fetch(f"{name}.npz")) as parts:
        links = np.column_stack(_stored_matrix(parts, "adj").nonzero())
        X, y = _stored_matrix(parts, "attr"), parts["class_names"][parts["labels"]]
        G = _network(name, links, X, y)
        nx.set_node_attributes(G, dict(enumerate(parts["node_names"].tolist())), "paper_id")
    return (G, X, y) if return_X_y else G


def _stored_matrix(parts: np.lib.npyio.NpzFile, prefix: str) -> sparse.csr_array:
    arrays = tuple(parts[f"{prefix}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sparse.csr_array(arrays, shape=tuple(parts[f"{prefix}_shape"]), dtype=np.float64)
    matrix.sum_duplicates()
    return matrix


def _network(name: str, links: np.ndarray, X: sparse.csr_array, y: np.ndarray) -> nx.DiGraph:
    G = labelled_nodes(nx.DiGraph(name=name), X, y)
    G.add_edges_from(links.tolist())
    return G


def _download(url: str, draft: str, registry: object) -> None:
    """Download to a new file with the usual permissions, in place of pooch's private one."""
    os.remove(draft)
    pooch.HTTPDownloader()(url, draft, registry)


def _fetch(name: str) -> Path:
    url, sha256 = _SOURCES[name]
    folder = Path(os.environ.get("NX_DDPG_DATA") or pooch.os_cache("nx-ddpg")).expanduser()
    try:
        return Path(pooch.retrieve(url, sha256, name, folder, downloader=_download))
    except OSError as error:
        raise OSError(
            f"could not fetch {url} ({type(error).__name__}); save it as {folder / name}, "
            "or set NX_DDPG_DATA to a folder that holds it"
        ) from error
