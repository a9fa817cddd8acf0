import networkx as nx
import pandas as pd
import pytest

from tests.cli.test_cli import facts, run

SIDES = pd.Series(["left"] * 15 + ["right"] * 15, [f"p{k}" for k in range(30)], name="label")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    G = nx.relabel_nodes(nx.barbell_graph(15, 0), "p{}".format)
    nx.to_pandas_edgelist(G).to_csv("links.csv", index=False)


def test_the_summary_estimates_the_accuracy():
    SIDES[::2].to_csv("known.csv", index_label="id")
    summary = facts("propagate links.csv --labels known.csv")
    assert 0.3 < summary["estimated_accuracy_low"] < 0.9 < summary["estimated_accuracy"]
    assert [row["count"] for row in summary["per_class"]] == [15, 15]
    assert "% (95% interval" in run("propagate links.csv --labels known.csv").stdout
    assert "too few" in run("propagate links.csv --labels known.csv --seeds-per-class 1").stdout


def test_audit_puts_the_wrong_label_first():
    SIDES.mask(SIDES.index == "p3", "right").to_csv("known.csv", index_label="id")
    assert facts("audit links.csv --labels known.csv -o audit.csv")["disputed"] == 1
    assert pd.read_csv("audit.csv").iloc[0].tolist()[:3] == ["p3", "right", "left"]
    assert "--labels" in run("audit links.csv").stderr


def test_the_table_of_suggestions_can_be_filled_in_and_read_back():
    assert facts("suggest-seeds links.csv -n 2 -o next.csv")["seeds"] == 0
    table = pd.read_csv("next.csv")
    assert table["label"].isna().all()
    table.assign(label=table["node"].map(SIDES)).to_csv("next.csv", index=False)
    run("propagate links.csv --labels next.csv -o all.csv")
    assert pd.read_csv("all.csv", index_col="node")["label"].to_dict() == SIDES.to_dict()


def test_titles_come_along_and_the_table_still_reads_back():
    G = nx.relabel_nodes(nx.barbell_graph(5, 0), "p{}".format)
    nx.set_node_attributes(G, {node: f"On {node}" for node in G}, "title")
    nx.write_graphml(G, "titled.graphml")
    run("suggest-seeds titled.graphml -n 4 --show title -o next.csv")
    table = pd.read_csv("next.csv")
    assert table["title"].equals("On " + table["node"])
    table.assign(label=list("aabb")).to_csv("next.csv", index=False)
    run("audit titled.graphml --labels next.csv --show title -o audit.csv")
    audited = pd.read_csv("audit.csv")
    assert audited["title"].equals("On " + audited["node"])
    assert sorted(audited["label"]) == list("aabb")


def papers():
    words = {"include": "trial random placebo dose", "exclude": "review opinion history letter"}
    truth = pd.Series(["include"] * 12 + ["exclude"] * 48, [f"p{k}" for k in range(60)])
    titles = [
        f"On {words[c].split()[k % 4]} {words[c].split()[k % 3]}" for k, c in enumerate(truth)
    ]
    table = pd.DataFrame({"title": titles, "decision": truth[::5]}, truth.index)
    table.to_csv("papers.csv", index_label="id")
    return truth


def test_a_table_without_links_is_classified():
    truth = papers()
    said = run("classify papers.csv --text title --labels decision -o all.csv").stdout
    table = pd.read_csv("all.csv", index_col="node")
    assert (table["label"] == truth).mean() > 0.95
    assert (table["probability_include"] + table["probability_exclude"]).round(6).eq(1).all()
    assert "precision" in said


def test_screening_hands_its_own_file_back_and_loses_no_decision():
    truth, given = papers(), "decision"
    for done in range(3):
        options = f"--labels {given} --target Include -n 3 -o round{done}.csv"
        summary = facts(f"suggest-seeds papers.csv --text title {options}")
        assert (summary["seeds"], summary["found"]) == (12 + 3 * done, 3 + 3 * done)
        assert 1 <= summary["remaining"] <= 16
        table = pd.read_csv(given := f"round{done}.csv", index_col="node")
        assert table["label"].isna().tolist() == [True] * 3 + [False] * summary["seeds"]
        assert table["title"].str.startswith("On ").all()
        table.assign(label=truth).to_csv(given)


def test_links_with_a_text_column_are_no_table_of_nodes():
    pd.DataFrame({"source": [1, 2], "target": [2, 3], "note": ["ab", "cd"]}).to_csv("e.csv")
    assert "only links" in run("classify e.csv --text note").stderr
