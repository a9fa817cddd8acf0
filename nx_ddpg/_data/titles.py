"""Nodes' titles and other attributes, as columns of a table that a person reads."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice

import networkx as nx
import pandas as pd

from nx_ddpg._data.attributes import unused_name
from nx_ddpg._data.feature_names import feature_sources

#: Attributes that caption a node, in order of preference.
TITLES = ("title", "Title", "name", "Name", "Label")


def title_of(G: nx.Graph, node: Hashable, shown: Iterable[str] = ()) -> str:
    """Return a node's title, or else its first text that is shown or gave features, or its id."""
    names = *TITLES, *shown, *feature_sources(G)
    titles = (G.nodes[node].get(name) for name in names)
    return next((text for text in titles if isinstance(text, str) and text.strip()), str(node))


def printable(text: str) -> str:
    """Return a text with spaces for the characters that cannot be shown, or steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(text: str, width: int) -> str:
    """Return a text in one line of at most this many characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def shown_attributes(G: nx.Graph, show: str | Iterable[str] | None) -> list[str]:
    """Return the node attributes that ``show`` names, which some node must have.

    None stands for the attribute that holds the titles, if there is one.
    """
    if show is None:
        titled = (name for name in TITLES if any(name in data for data in G.nodes.values()))
        return list(islice(titled, 1))
    names = [show] if isinstance(show, str) else list(dict.fromkeys(show))
    for name in names:
        if not any(name in data for data in G.nodes.values()):
            raise ValueError(f"`show` names {name!r}, but no node has that attribute")
    return names


def with_node_columns(
    table: pd.DataFrame, G: nx.Graph, names: Iterable[str], nodes: Mapping[str, Iterable[Hashable]]
) -> pd.DataFrame:
    """Add a column for each attribute and each list of nodes, whose key is the column's prefix."""
    table = table.copy()
    for name in names:
        for prefix, listed in nodes.items():
            values = pd.Series([G.nodes[node].get(name) for node in listed], table.index, object)
            table[unused_name(f"{prefix}{name}", table.columns)] = values.infer_objects()
    return table


def with_ends_shown(table: pd.DataFrame, G: nx.Graph, names: list[str]) -> pd.DataFrame:
    """Add each attribute of the ``source`` and of the ``target``."""
    return with_node_columns(
        table, G, names, {f"{end}_": table[end] for end in ("source", "target")}
    )
