"""What a map tells of each node and each link."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.links import positions_in
from nx_ddpg._data.report import DISSIMILARITIES, report_of
from nx_ddpg._data.titles import printable, shortened, title_of
from nx_ddpg._data.weights import arc_matrix, weight_matrix
from nx_ddpg._data.works import citations_of, years_of
from nx_ddpg._utils.arrays import Pairs
from nx_ddpg.io.formats.drawing import captions
from nx_ddpg.links.explain import explain_edges
from nx_ddpg.plotting.edges import changes

#: The attributes that a node's details list, if it has them.
DETAILS = "authors", "venue", "keywords", "doi", "abstract"
#: The characters of a title, and of all the texts of one attribute, which keeps the file usable.
TITLE_WIDTH, COLUMN_CHARACTERS = 300, 20_000_000
#: The bits of a link's direction.
FORWARD, BACKWARD = 1, 2


def node_table(
    G: nx.Graph, before: nx.Graph | None, title: str | None, shown: list[str]
) -> pd.DataFrame:
    """Return each node's ``id`` and ``title``, and its ``year`` and ``citations`` if known."""
    if title is None:
        pairs = zip(G, captions(G.nodes), strict=True)
        titles = [title_of(G, node, shown) if text == str(node) else text for node, text in pairs]
    elif given := {node: text for node, text in G.nodes(data=title) if text is not None}:
        titles = [str(given.get(node, node)) for node in G]
    else:
        raise ValueError(f"no node has a {title!r} attribute")
    texts = {
        "id": [str(node) for node in G],
        "title": [printable(shortened(text, TITLE_WIDTH)) for text in titles],
    }
    numbers = {"year": years_of(G), "citations": citations_of(G)}
    if before is not None and (cited := citations_of(before)) is not None:
        numbers["citations"] = cited[positions_in(before, G)]  # A removed one was still made.
    known = {name: values for name, values in numbers.items() if values is not None}
    return pd.DataFrame(texts, dtype=object).assign(**known)


def detail_table(G: nx.Graph, shown: list[str]) -> pd.DataFrame:
    present, columns = set().union(*G.nodes.values()), {}
    for name in dict.fromkeys([*shown, *filter(present.__contains__, DETAILS)]):
        cells = [_cell(data.get(name)) for data in G.nodes.values()]
        if sum(len(cell) for cell in cells if isinstance(cell, str)) > COLUMN_CHARACTERS:
            width = COLUMN_CHARACTERS // len(G)
            cells = [shortened(cell, width) if isinstance(cell, str) else cell for cell in cells]
        columns[name] = cells
    return pd.DataFrame(columns, range(len(G)), dtype=object)


def _cell(value: Any) -> str | float | None:
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) in (int, float) and abs(value) < 2**53:  # JavaScript rounds larger ones.
        return value
    return None if value is None or pd.isna(value) is True else str(value)


def link_table(G: nx.Graph, before: nx.Graph | None, weight: str | None) -> pd.DataFrame:
    """Return each link, the heaviest first, by its ends' positions in G.

    A ``status`` is "" without ``before``. The ``reason`` and ``evidence`` are those of
    `explain_edges`, if G was made from ``before``.
    """
    upper, n = sparse.triu(weight_matrix(G, weight), 1, format="coo"), len(G)
    pairs = Pairs(upper.row, upper.col)
    table = pd.DataFrame({"source": pairs.i, "target": pairs.j, "weight": upper.data, "status": ""})
    if before is not None:
        given, removed, added = changes(before, G, pairs)
        gone = {"source": given.i[removed], "target": given.j[removed], "weight": 0.0}
        table["status"] = np.where(added, "added", "kept")
        table = pd.concat([table, pd.DataFrame(gone).assign(status="removed")], ignore_index=True)
        pairs = Pairs(table["source"].to_numpy(), table["target"].to_numpy())
        table = table.join(_explanations(before, G).reindex(pairs.keys(n)).reset_index(drop=True))

    table["direction"] = 0
    directed = before if before is not None and before.is_directed() else G
    if directed.is_directed() and pairs.size:
        order = positions_in(directed, G)
        arcs = arc_matrix(directed, None)[order][:, order].astype(bool)
        table["direction"] = FORWARD * arcs[pairs.i, pairs.j] + BACKWARD * arcs[pairs.j, pairs.i]
    # Links of equal weight are shuffled, so that the first of them are a fair sample.
    shuffled = table.sample(frac=1, random_state=0)
    return shuffled.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def _explanations(before: nx.Graph, G: nx.Graph) -> pd.DataFrame:
    """Return the reasons by the key of each pair, and the evidence against those that lost."""
    if DISSIMILARITIES not in report_of(G).values:
        return pd.DataFrame()
    try:
        table = explain_edges(before, G, show=())
    except ValueError:  # G was made from another network, so its reasons are not these links'.
        return pd.DataFrame()
    row = {node: at for at, node in enumerate(G)}
    ends = (np.array([row[node] for node in table[end]], int) for end in ("source", "target"))
    table["evidence"] = table["evidence"].where(table["rejected"] | (table["status"] == "removed"))
    return table[["reason", "evidence"]].set_axis(Pairs(*ends).keys(len(G)))
