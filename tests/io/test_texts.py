"""Texts in any script and with any markup give their words, and tables their plain meaning."""

import json

import pandas as pd
import pytest


@pytest.fixture
def words(read):
    def words(*texts, **options):
        G = read(None, pd.DataFrame({"t": texts}).to_csv(), text="t", **options)
        names = json.loads(G.graph["feature_names"])
        return [{names[at] for at in row.indices} for _, row in G.nodes(data="features")]

    return words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("图神经 graph网络", "图神 神经 graph 网络"),
        ("คนดี", "คน นดี"),
        ("İstanbul STRASSE Straße ﬁeld", "istanbul strasse field"),
        ("<jats:p>Sparse <i>graphs</i> &amp; CO<sub>2</sub></jats:p>", "sparse graphs co2"),
        ("dose<limit and effect>noise, R&amp;D", "dose limit effect noise"),
        ("The fire and the interest of a thin system", "fire interest thin system"),
    ],
)
def test_words(words, text, expected):
    assert words(text) == [set(expected.split())]


def test_a_list_adds_to_the_stop_words(words):
    assert words("The Design of bridges", stop_words=["DESIGN"]) == [{"bridges"}]
    assert words("The design", stop_words=False) == [{"the", "design"}]


def test_a_text_that_many_rows_share_is_kept(words):
    assert words(*(f"study number{k}" for k in range(30)), *["Folding"] * 6)[-1] == {"folding"}


@pytest.mark.parametrize("name", ["Edge Weight", "weights"])
def test_other_names_of_the_weight(read, name):
    assert read(f"Source,Target,{name}\na,b,5\nb,c,1").edges["a", "b"] == {"weight": 5}


def test_classes_as_people_type_them(read):
    def classes(*texts):
        table = pd.DataFrame({"id": list("abc"), "label": texts}).to_csv(index=False)
        return list(dict(read("source,target\na,b\nb,c", None, table).nodes(data="label")).values())

    assert classes("Include", "include", "exclude") == ["Include", "Include", "exclude"]
    assert classes("AA", "Aa", "aa") == ["AA", "Aa", "aa"]
    with pytest.raises(ValueError, match=r"line 2.*'biology;physics' holds several"):
        classes("biology;physics", "biology", "physics")
