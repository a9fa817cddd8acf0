import csv
import inspect
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import io, sparse

import nx_ddpg as nd
from nx_ddpg._data.report import DISSIMILARITIES
from nx_ddpg.cli import main

NAMES = [f"p{k}" for k in range(28)] + ["=1+1", "007"]
SIDES = ["left", "right"] * 15
X = np.random.default_rng(0).random((30, 4)) + np.tile([[3, 0, 0, 0], [0, 3, 0, 0]], (15, 1))
POINTS = pd.DataFrame(X, pd.Index(NAMES, name="id"), list("abcd"))
NETWORK = nx.relabel_nodes(nx.circulant_graph(30, [1, 2, 4]), dict(enumerate(NAMES)))
REFINE = "refine links.csv --features nodes.csv"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    POINTS.assign(label=SIDES).to_csv("nodes.csv")
    nx.to_pandas_edgelist(NETWORK).to_csv("links.csv", index=False)
    Path("seeds.csv").write_text("id,label\np0,left\np1,right\n")


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def facts(command):
    result = run(f"{command} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def weights(G):
    return {frozenset((u, v)): weight for u, v, weight in G.edges(data="weight")}


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("learn nodes.csv", lambda: nd.ddpg_graph(POINTS)),
        (
            "learn nodes.csv --columns a,c --metric minkowski --metric-param p=3 --lam 2 "
            "--n-neighbors all --keep-connected",
            lambda: nd.ddpg_graph(
                POINTS[["a", "c"]],
                metric="minkowski",
                metric_params={"p": 3},
                lam=2,
                n_neighbors=None,
                keep_connected=True,
            ),
        ),
        (REFINE, lambda: nd.refine_graph(NETWORK, POINTS)),
        (
            f"{REFINE} --lam 1 --no-keep-connected",
            lambda: nd.refine_graph(NETWORK, POINTS, lam=1, keep_connected=False),
        ),
        (
            "rewire links.csv --features nodes.csv --smoothing 0.5 --n-neighbors 5",
            lambda: nd.rewire_graph(
                nx.compose(nx.empty_graph(NAMES), NETWORK), POINTS, smoothing=0.5, n_neighbors=5
            ),
        ),
        (
            "sg nodes.csv --t 0.1 --max-neighbors 3",
            lambda: nd.sample_dependent_graph(POINTS, t=0.1, max_neighbors=3),
        ),
    ],
)
def test_a_verb_gives_the_librarys_graph(command, call):
    summary, expected = facts(f"{command} -o out.graphml"), call()
    G = nd.read_graphml("out.graphml")
    assert weights(G) == pytest.approx(weights(expected), abs=5e-3)
    assert (summary["nodes"], summary["edges"]) == (30, expected.number_of_edges())
    assert G.nodes["007"]["label"] == "right"


def test_digits_need_no_download():
    assert "Nodes: 1,797" in run("learn digits -o digits.graphml").stdout
    assert len(nx.read_graphml("digits.graphml")) == 1797
    assert facts("propagate digits.graphml --seeds-per-class 10")["accuracy"] > 0.9


def test_the_published_wiki_files(data_folder):
    sparse.save_npz("features.npz", io.loadmat(data_folder / "wiki.mat")["fea"])
    links = shlex.quote(str(data_folder / "wiki-graph.txt"))
    options = "--metric cosine --lam 1 --no-keep-connected --omit-features"
    facts(f"refine {links} --features features.npz {options} -o out.graphml")
    G = nx.read_graphml("out.graphml")
    assert (type(G), len(G)) == (nx.Graph, 2405)
    assert G.number_of_edges() == pytest.approx(3354, rel=0.01)
    assert "Links given: 11,596   kept: 3,3" in run(f"refine wiki {options}").stdout


def test_the_summary_counts_what_was_merged_and_dropped():
    with open("links.csv", "a") as file:
        file.write("p1,p0\np3,p3\np3,stranger\n")
    output = run(f"{REFINE} --missing drop").stdout
    assert "Links given: 90" in output
    assert "Repeated rows merged: 1" in output
    assert "self-links dropped: 1" in output
    assert "lack of features: 1" in output


def test_a_summary_does_not_repeat_an_earlier_report():
    assert facts("rewire links.csv --features nodes.csv -o rewired.graphml")["links_added"] > 0
    assert "links_added" not in facts("refine rewired.graphml")


def test_explain_lists_every_link():
    summary = facts(f"{REFINE} --link-trust 0 --explain why.csv")
    assert pd.read_csv("why.csv")["status"].value_counts()["removed"] == summary["links_removed"]


@pytest.mark.parametrize("suffix", ["graphml.gz", "gexf", "gml", "csv", "tsv", "parquet"])
def test_every_format_reads_back_and_says_what_it_lacks(suffix):
    result = run(f"{REFINE} --layout -o out.graphml -o other.{suffix}")
    assert weights(nd.read_network(f"other.{suffix}")) == weights(nd.read_graphml("out.graphml"))
    assert (f"Not in other.{suffix}" in result.stderr) == (suffix in ("csv", "tsv", "parquet"))


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml"])
def test_a_chain_of_verbs_finds_the_classes_and_makes_no_copies(suffix):
    share = facts(f"{REFINE} --layout -o a.{suffix}")["same_class_share"]
    assert facts(f"plot a.{suffix} -o a.png")["same_class_share"] == share
    for source, target in "ab", "bc":
        options = f"--seeds-per-class 2 --layout -o {target}.{suffix}"
        assert facts(f"propagate {source}.{suffix} {options}")["classes"] == 2
    G = nd.read_network(f"c.{suffix}", "nodes.csv")
    assert set(G.nodes["007"]) == {"label", "features", "x", "y", "predicted", "confidence"}


def test_the_classes_are_found_after_another_program_has_saved_the_file():
    facts(f"{REFINE} --layout -o ours.graphml")
    nx.write_graphml(nx.read_graphml("ours.graphml"), "theirs.graphml")
    assert facts("propagate theirs.graphml --seeds-per-class 2")["classes"] == 2


def test_the_removed_links_dissimilarities_are_stored_and_not_printed():
    summary = facts(f"{REFINE} -o out.graphml -o out.gexf -o out.gml")
    stored = nd.read_graphml("out.graphml").graph
    assert DISSIMILARITIES in stored.keys() - summary.keys()
    assert nd.read_network("out.gexf").graph == nd.read_network("out.gml").graph == stored


def test_matrices_follow_the_order_of_the_rows():
    result = run("learn nodes.csv -o out.graphml -o out.mtx -o out.npz")
    expected = nx.to_numpy_array(nd.read_graphml("out.graphml"), NAMES)
    np.testing.assert_array_equal(io.mmread("out.mtx").toarray(), expected)
    np.testing.assert_array_equal(sparse.load_npz("out.npz").toarray(), expected)
    assert "node ids" in result.stderr


def test_propagation_from_a_table_of_seeds():
    facts("learn nodes.csv -o graph.graphml")
    summary = facts("propagate graph.graphml --labels seeds.csv -o found.csv -o found.graphml")
    assert (summary["seeds"], summary["predicted"]) == (2, 28)
    with open("found.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == SIDES
    assert [row["node"] for row in rows[-2:]] == ["'=1+1", "007"]
    node = nd.read_graphml("found.graphml").nodes["007"]
    assert (node["predicted"], node["original_label"]) == ("right", "right")


def test_a_graph_files_own_attributes_serve_as_features_and_labels():
    G = NETWORK.copy()
    nx.set_node_attributes(G, POINTS.assign(side=SIDES).to_dict("index"))
    nx.write_graphml(G, "own.graphml")
    summary = facts("refine own.graphml --columns a,b,c,d --labels side")
    assert summary["same_class_share"] == facts(REFINE)["same_class_share"]


def test_captions_are_not_taken_for_classes():
    G = nx.convert_node_labels_to_integers(NETWORK, label_attribute="label")
    nx.write_graphml(G, "drawn.graphml")
    assert "give some with --labels" in run("propagate drawn.graphml").stderr
    assert facts("propagate drawn.graphml --labels seeds.csv")["seeds"] == 2


def test_projections():
    facts("project nodes.csv -k 3 -o out.parquet -o out.npy")
    np.testing.assert_allclose(np.load("out.npy"), nd.slpp(POINTS, 3).embedding)
    assert pd.read_parquet("out.parquet")["node"].tolist() == NAMES
    facts("project links.csv --features nodes.csv --method lpp -o out.npy")
    np.testing.assert_allclose(np.load("out.npy"), nd.lpp(NETWORK, POINTS).embedding.loc[NAMES])
    assert facts("project nodes.csv --regularization 0 -o plain.npy")["regularization"] == 0
    np.testing.assert_allclose(np.load("plain.npy"), nd.slpp(POINTS, regularization=0).embedding)
    assert facts("project links.csv --method mpme")["n_components"] == 2


@pytest.mark.parametrize(
    "command",
    [
        REFINE,
        "plot out.graphml",
        "plot out.graphml --before links.csv",
        "plot out.graphml --kind adjacency",
        "plot nodes.csv --kind sparsity --lam 0.1 --lam 1",
        "project nodes.csv",
    ],
)
def test_pictures(command):
    facts(f"{REFINE} --layout -o out.graphml")
    assert facts(f"{command} -o out.png")["written"] == ["out.png"]
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("learn nowhere.csv", "nowhere.csv: No such file"),
        ("learn digts", "digts is neither a file nor one of the data sets digits"),
        ("learn nodes.csv --lam much", "'much' is not number or auto"),
        ("learn nodes.csv --lam -1", "lam must be a positive"),
        ("learn nodes.csv --metric cos", "metric must be one of"),
        ("learn nodes.csv --lam 0.001 --max-iter 1", "residual"),
        ("learn nodes.csv --lamm 1", "No such option"),
        ("learn nodes.csv --columns z", "no column 'z'"),
        ("learn nodes.csv -o out.xlsx", "cannot write out.xlsx"),
        ("learn nodes.csv -o missing/out.graphml", "missing: No such folder"),
        ("learn nodes.csv -o ./nodes.csv", "also an input"),
        ("learn links.csv", "--columns, --text or --labels"),
        ("sg nodes.csv --max-neighbors 0", "positive integer"),
        ("project links.csv --method lpp", "give them with --features"),
        ("refine digits", "digits has no links"),
        ("refine links.csv --features seeds.csv", "no column of features"),
        ("propagate links.csv", "give some with --labels"),
        ("project links.csv --method mpme --t 1", "--t does not go with"),
        ("plot links.csv", "-o FILE"),
    ],
)
def test_a_mistake_gives_one_line(command, message):
    result = run(command)
    assert result.exit_code != 0
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    "output", ["graphml", "gexf", "gml", "csv", "parquet", "mtx", "npz", "png", "npy"]
)
def test_a_full_disk_leaves_the_old_file(output, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    Path(f"old.{output}").write_text("precious")
    result = run(f"{'project' if output == 'npy' else 'learn'} nodes.csv -o old.{output}")
    assert "No space left" in result.stderr
    assert Path(f"old.{output}").read_text() == "precious"
    assert len(os.listdir()) == 4


@pytest.mark.parametrize(
    ("verb", "call"),
    [
        ("learn", "ddpg_graph"),
        ("refine", "refine_graph"),
        ("rewire", "rewire_graph"),
        ("sg", "sample_dependent_graph"),
    ],
)
def test_options_mirror_the_keywords(verb, call):
    def names(verb):
        return {option.name for option in main.commands[verb].params}

    not_for_the_method = names("learn") & names("propagate") - {"seed"} | {"explain", "show"}
    keywords = set(inspect.signature(getattr(nd, call)).parameters) - {"data", "G", "features"}
    assert names(verb) - not_for_the_method == keywords - {"nodelist", "weight", "missing"}


def test_help_has_examples_and_imports_no_numerical_library():
    assert all(f"  nx-ddpg {verb} " in run(f"{verb} --help").stdout for verb in main.commands)
    command = [sys.executable, "-X", "importtime", "-m", "nx_ddpg", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "pandas", "networkx", "sklearn", "numba"}


def test_classify_weighs_its_evidence():
    summary = facts("classify links.csv --features nodes.csv --seeds-per-class 3")
    assert summary["accuracy"] > 0.8
    assert sum(
        summary[f"{name}_weight"] for name in ("features", "links", "both")
    ) == pytest.approx(1)


def test_rewiring_needs_no_features():
    assert "the links were the only evidence" in run("rewire links.csv").stdout
