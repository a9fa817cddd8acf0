import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import networkx as nx
import pytest

from nx_ddpg import datasets
from nx_ddpg._data.points import as_points

LETTERS = b"Letter,1,2\nT,2,8\nI,5,12\n"


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A stand-in for the Letter file, served on loopback, and an empty cache folder."""
    file = tmp_path / "site" / "letters"
    file.parent.mkdir()
    file.write_bytes(LETTERS)
    handler = partial(SimpleHTTPRequestHandler, directory=file.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/letters"
        source = url, hashlib.sha256(LETTERS).hexdigest()
        monkeypatch.setitem(datasets._SOURCES, "letter-recognition.data", source)
        monkeypatch.setenv("NX_DDPG_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield file
        server.shutdown()


def test_a_file_is_downloaded_once(published, tmp_path):
    X, y = datasets.load_letter()
    assert X.tolist() == [[2, 8], [5, 12]]
    assert y.tolist() == ["T", "I"]
    assert (tmp_path / "cache" / "letter-recognition.data").read_bytes() == LETTERS
    published.unlink()
    assert datasets.load_letter()[1].tolist() == ["T", "I"]


def test_a_download_has_the_usual_permissions(published, tmp_path):
    datasets.load_letter()
    download = tmp_path / "cache" / "letter-recognition.data"
    assert download.stat().st_mode == published.stat().st_mode


def test_a_changed_file_is_refused_and_not_cached(published, tmp_path):
    published.write_bytes(LETTERS + b"X,0,0\n")
    with pytest.raises(ValueError, match="SHA256"):
        datasets.load_letter()
    assert not list((tmp_path / "cache").iterdir())


def test_a_failed_download_says_where_to_put_the_file(published):
    published.unlink()
    with pytest.raises(OSError, match=r"save it as .*letter-recognition\.data.*NX_DDPG_DATA"):
        datasets.load_letter()


@pytest.mark.parametrize(
    ("load", "shape", "pairs", "classes"),
    [
        (datasets.load_wiki, (2405, 4973), 11596, 17),
        (datasets.load_cora, (2708, 1433), 5278, 7),
        (datasets.load_citeseer, (3312, 3703), 4536, 6),
    ],
)
def test_networks_are_as_published(data_folder, load, shape, pairs, classes):
    G, X, y = load(return_X_y=True)
    assert type(G) is nx.DiGraph
    assert X.shape == shape
    assert len({frozenset(link) for link in G.edges if link[0] != link[1]}) == pairs
    assert len(set(y)) == classes
    assert [label for _, label in G.nodes(data="label")] == y.tolist()
    assert (as_points(G, "features").matrix != X).nnz == 0


def test_letter_is_as_published(data_folder):
    X, y = datasets.load_letter()
    assert X.shape == (20000, 16)
    assert len(set(y)) == 26
