"""The node attributes in which a graph stores its communities."""

from typing import Any

import networkx as nx

COMMUNITY, COMMUNITY_NAME = "community", "community_name"


def stored_names(G: nx.Graph) -> dict[Any, str]:
    """Return the name of each community that has one."""
    named = (data for data in G.nodes.values() if data.keys() >= {COMMUNITY, COMMUNITY_NAME})
    return {data[COMMUNITY]: str(data[COMMUNITY_NAME]) for data in named}
