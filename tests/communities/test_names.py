"""Topics are named by the phrases that were planted in their papers."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_ddpg as nd
from nx_ddpg._data.boilerplate import without_boilerplate

FILLERS = ["study", "approach", "model", "method", "case"]


def named(tmp_path, topics, **reading):
    """Return the communities of cliques whose papers take turns among their topic's rows."""
    rows = [topic[k % len(topic)] for topic in topics for k in range(12)]
    pd.DataFrame(rows).rename_axis("id").to_csv(tmp_path / "papers.csv")
    nx.write_edgelist(nx.ring_of_cliques(len(topics), 12), tmp_path / "links.txt", data=False)
    text = [name for name, value in rows[0].items() if isinstance(value, str)]
    G = nd.read_network(tmp_path / "links.txt", tmp_path / "papers.csv", text=text, **reading)
    return nd.find_communities(G, "features", len(topics))


def titled(*subjects):
    return [{"title": f"A {filler} of {subject}"} for filler in FILLERS[:3] for subject in subjects]


def test_a_name_has_whole_phrases_and_no_word_in_two_forms(tmp_path):
    first = titled("technology foresight", "Technology Foresight", "technologies", "technological")
    second = titled("supply chains", "the supply chain", "supply chains", "DNA repair")
    terms = named(tmp_path, [first, second]).summary["terms"].tolist()
    assert terms == [["technology foresight"], ["supply chains", "DNA repair"]]


def test_keywords_stay_whole_and_no_phrase_names_two_topics(tmp_path):
    keywords = ["internet of things; open access", "R&D; open access", "h-index"]
    topics = [[{"title": "On it", "Author Keywords": words}] for words in keywords]
    terms = named(tmp_path, topics).summary["terms"]
    assert terms.str[0].tolist() == ["internet of things", "r&d", "h-index"]
    assert terms.explode().is_unique


def test_a_stop_word_names_nothing(tmp_path):
    topics = [titled("cat food", "whiskers"), titled("income tax")]
    assert named(tmp_path, topics, stop_words=["food"]).summary["name"][0] == "cat, whiskers"


def test_a_script_without_spaces_has_phrases(tmp_path):
    topics = [
        [{"title": f"{a}{subject}{b}"} for a, b in ("新法", "论用", "看中")]
        for subject in ("机器学习", "气候变化")
    ]
    assert named(tmp_path, topics).summary["name"].tolist() == ["机器学习", "气候变化"]


def test_titles_name_the_topics_of_embeddings_and_of_bare_links():
    G = nx.ring_of_cliques(2, 10)
    for node, data in G.nodes.items():
        data["title"] = f"{FILLERS[node % 5]} of {['cat food', 'income tax'][node // 10]}"
    X = np.random.default_rng(0).normal(np.arange(20)[:, None] // 10, 0.1, (20, 5))
    for features in X, None:
        assert nd.find_communities(G, features, 2).summary["name"].tolist() == [
            "cat food",
            "income tax",
        ]


def test_the_summary_has_years_and_the_most_cited(tmp_path):
    topics = [
        [{"title": subject, "year": start + k, "Cited by": k * 7 % 12 or None} for k in range(12)]
        for subject, start in (("cat food", 1990), ("income tax", 2010))
    ]
    summary = named(tmp_path, topics).summary
    assert summary.loc[1, ["first_year", "median_year", "last_year"]].tolist() == [2010, 2015, 2021]
    assert summary["most_cited"].tolist() == [[5, 10, 3], [17, 22, 15]]


@pytest.mark.parametrize(
    "abstract",
    [
        "Purpose - Cats purr. Methodology/approach - We listen. Originality/value - None.",
        "PURPOSE CATS PURR. DESIGN/METHODOLOGY/APPROACH WE LISTEN. ORIGINALITY/VALUE NONE.",
        "BACKGROUND AND AIMS: Cats purr. METHODS: We listen. MAIN OUTCOME MEASURES: None.",
        "Cats purr. We listen. None. (C) 2015 Elsevier B.V. All rights reserved.",
        "Cats purr. We listen. None. Copyright © 2004 Massachusetts Medical Society.",
        "Cats purr. We listen. None. Published by Elsevier Inc.",
        "© 2017 Elsevier B.V.Cats purr. We listen. None.",
        "© 2018, Springer Nature. Cats purr. We listen. None.",
    ],
)
def test_boilerplate_is_no_part_of_a_text(abstract):
    assert " ".join(without_boilerplate(abstract).lower().split()) == "cats purr. we listen. none."


@pytest.mark.parametrize(
    "text",
    [
        "Design: a history",
        "Results show (a) cats, (b) dogs and (c) 20 mice. Methods vary.",
        "Papers published by women. Copyright law. Value-added tax. Design-led firms.",
    ],
)
def test_other_texts_stay_whole(text):
    assert without_boilerplate(text) == text


@given(st.lists(st.text("ab İß机器-&<>;.", max_size=12), min_size=4, max_size=8))
def test_any_titles_give_distinct_names(titles):
    G = nx.path_graph(len(titles))
    nx.set_node_attributes(G, dict(enumerate(titles)), "title")
    names = nd.find_communities(G).summary["name"]
    assert names.is_unique
    assert all(names)


def test_no_publisher_makes_a_topic_of_real_papers(data_folder):
    G = nd.read_network(data_folder / "management.csv.gz")
    found = nd.find_communities(G, "features")
    is_emerald = pd.Series({u: "ORIGINALITY" in text for u, text in G.nodes("abstract", "")})
    assert is_emerald.groupby(found.labels).mean().max() < 0.5
    assert not found.summary["name"].str.contains("originality|elsevier|purpose").any()
